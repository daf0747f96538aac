edh:
  9cb43fc4f0a594a1.edh0:
    plan: find fridge; open fridge; find mug; pickup mug; find faucet; toggle off faucet; find sink; place
      mug in sink; find faucet; toggle on faucet; toggle off faucet; find mug; pickup mug; find sink;
      pour mug into sink
    doubt: 0.3542
  9cb43fc4f0a594a1.edh1:
    plan: find sink; place mug in sink; find faucet; toggle on faucet; find mug; pickup mug; find sink;
      pour mug into sink
    doubt: 0.3438
  9cb43fc4f0a594a1.edh2:
    plan: find sink; pour mug into sink; find coffee machine; place mug in coffee machine; toggle on coffee
      machine
    doubt: 0.0417
  9cb43fc4f0a594a1.edh3:
    plan: find coffee machine; pour mug into coffee machine; place mug in coffee machine; toggle on coffee
      machine
    doubt: 0.0208
  ed7b303bd80ef696.edh0:
    plan: find cloth; pickup cloth; find faucet; toggle off faucet; find sink; place cloth in sink; find
      faucet; toggle on faucet; toggle off faucet; find cloth; pickup cloth
    doubt: 0.2708
edh, without a mug:
  9cb43fc4f0a594a1.edh0:
    plan: find fridge; open fridge; find soap bottle; pickup soap bottle; find fridge; place soap bottle
      in fridge; find butter knife; pickup butter knife
    doubt: 0.9167
  9cb43fc4f0a594a1.edh1:
    plan: find sink; place mug in sink; find faucet; toggle on faucet; toggle off faucet; find cup; pickup
      cup; find sink; pour cup into sink
    doubt: 0.6667
  9cb43fc4f0a594a1.edh2:
    plan: find sink; pour mug into sink; find coffee machine; place mug in coffee machine; toggle on coffee
      machine
    doubt: 0.0521
  9cb43fc4f0a594a1.edh3:
    plan: find coffee machine; place mug in coffee machine; toggle on coffee machine; find knife; pickup
      knife
    doubt: 0.0625
  ed7b303bd80ef696.edh0:
    plan: find cloth; pickup cloth; find sink; place cloth in sink; find faucet; toggle on faucet; find
      cloth; pickup cloth
    doubt: 0.2604
tfd:
  9cb43fc4f0a594a1.tfd:
    plan: find faucet; toggle off faucet; find mug; pickup mug; find sink; place mug in sink; find faucet;
      toggle on faucet; toggle off faucet; find mug; pickup mug; find sink; pour mug into sink; find coffee
      machine; place mug in coffee machine; toggle on coffee machine
    doubt: 0.3333
  ed7b303bd80ef696.tfd:
    plan: find faucet; toggle off faucet; find cloth; pickup cloth; find sink; place cloth in sink; find
      faucet; toggle on faucet; toggle off faucet; find cloth; pickup cloth
    doubt: 0.4062
