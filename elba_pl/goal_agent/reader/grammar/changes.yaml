# One wanted change. A rule whose name is a verb takes its object as %.
change: |
  14* <placing>
  4* <holding>
  3* <washing>
  3* <slicing>
  3* <cooking>
  5* <switching>
  3* <opening>
  4* <filling>
  5* <chain>
  (<taking>|<discarding>)
  2* <fronted>
  (<tidying>|<complaint>)
  (<tidying>|<needing>)
  2* <picking>
  <sparing>
  (<serving>|<dimming>)
  (<serving>|<pair>|<pair>)

# These take the object, and are followed by its end state.
is_to_be: |
  10* % <must> (be|be|be|be|be|end up|get|stay|be left|be kept|wind up|remain|(finish|finish up|come out|become|turn out|end|end up being))
  3* <i_want> % (||to be|to end up)
  3* <make_sure> % (is|is|are|ends up|end up|gets|stays|is left|has been|winds up)
  (leave|keep|have|get|leave) %
  (% (is|are) (needed|wanted|required|expected)|(finish|end|end up) with %|(as for|about|regarding|for) % [,] (it|they) <must> be|% [,|:] (it|that|they) <must> be)
  (leave|keep|have|get) %
  (you (havent|still havent|didnt) (got|left|had)|(id be (happy|glad)|it would be (nice|best|great)|id like it|it helps) if|(it would help|youll want|be sure|remember|the aim is|the idea is|try) to (have|get|leave|keep)|what (i want|i need|id like|im after) is [for]) % (||is|were|to be)
  % (still isnt|isnt yet|is not yet|hasnt been|has not been|still hasnt been|has yet to be|is yet to be|is still to be|remains to be|still arent|havent been)
must: (|||||||still|also|just|now|really) (should|should|should|must|needs to|needs to|need to|has to|have to|ought to|is to|(is|are) (supposed|meant) to|(has got to|will need to|can|will have to|gotta|had better|shall|is going to|are to|wants to|is expected to|is required to|would ideally|had best|s got to|s to|s meant to|s supposed to|will))
i_want: (i want|i need|id like|i would like|we need|we want|you need|you want|(we will need|ill need|id love|i wanted|i still need|we still need|i expect|the task needs|the goal is to have|lets have|can i have|could i get|id prefer))
make_sure: (make sure|make sure|make sure that|ensure|ensure that|see that|see to it that|be sure|check that|(it would be good if|itd be great if|what matters is that|the goal is that|i need it so that))
needs: (needs|needs|need|still needs|wants|could use|could do with|requires|(is due for|is in need of|calls for|is waiting for|should get|has to get|must get|gets|could stand))
then: (and|and|and|and then|, then|then|, and|, and then|. then|,|.|(. after that|, next|. now|and afterwards|and finally|. once thats done ,))

put: (put|put|put|put|put|put|place|place|place|set|leave|drop|stick|lay|(pop|store|stow|stash|deposit|position|rest|stack|pile|load|slide|slip|tuck|plop|insert|hang|keep|arrange|serve|add|get|throw|toss|chuck|shove|dump|park|sit|stand|gather|collect|replace|relocate|move|plonk|plunk|settle|lower|perch|land|group|assemble|lodge|house|pack|stuff|fit|bung|have))
carry: (move|move|take|bring|carry|transfer|return|(deliver|shift|relocate|get|add|send|transport|run))
get: (pick up %|pick up %|grab %|get %|take %|fetch %|find %|pick % up|(go get|go and get|retrieve|collect|take out|remove|locate|look for|gather|go grab|go find|lift) %)
to_place: (<put> % <onto> <spot>|<put> % <onto> <spot>|<put> % <onto> <spot>|<carry> % (to|to|to|over to|back to|into|onto|across to) <spot>)
placing: |
  14* <to_place <load>>
  <put> (the|a) $goal (<blade>|<dish>) and (the|a|) $goal <food> <onto> (<spot>|the $place (Fridge|Microwave|Sink|GarbageCan))
  3* (i need|i need|i want|id like|we need) <load> (in|on) (<spot>|<spot>|the $place (Sink|Microwave|CounterTop))
  6* <is_to_be <load>> (|||placed|put|moved|sitting|stored) <onto> <spot>
  5* <load> (goes|go|belongs|belong|<must> go|<must> go|<must> (sit|lie|rest|land|live)|lives|ends up|gets put|will go|is going) <onto> <spot>
  (<put>|put down|set down|put away|put back) <onto> <spot> <load>
  (put down|set down|put away|put back|drop off|lay down) <load> <onto> <spot>
  <onto> <spot> [,] (<put>|goes|go|i want|should go|is where you put|you need|there should be) <load>
  <spot> ((is where|is the place where) <load> (goes|belongs|should go|should be|should end up)|is the (place|spot|home|destination) for <load>)
  <spot> (<must> (hold|have|contain|get|end up with)|needs|gets) <load> [on it|in it]
  (there (must|needs to|has to|is meant to|is supposed to) be <load> <on> <spot>|the (place|spot|right place) for <load> is [<on>] <spot>)
  <the> $goal <small> ((:|,) <onto> <spot>|(into|onto|to|back in|back on|over to) <spot>|(in|on) <spot> [,] please)
  <put> <onto> <spot>
  <put> <load> (in it|on it|in there|on that|inside it|into it) @before
  <is_to_be <load>> (moved|taken|brought|carried|transferred|returned) to <spot>
  (go|walk|head) (to|over to) <spot> <then> <put> <load> (there|on it|in it|in there|inside|down there)
  3* <onto> <spot> (is where <load> (goes|belongs|should go|should be|should end up|needs to be|has to go|ought to finish)|, thats where <load> (goes|belongs|should go|should be)|with <load>|is the (place|spot|right place) for <load>|is where (i want|i need|id like|you put|to put|to leave) <load>|[,] <load> (goes|<must> go|<must> be)|<must> (go|be) <load>)
  (<the> $goal <small> s|its|their) (place|spot|home|destination|proper place) is [<on>] <spot>
  (<put>|<carry>|<carry>) <load> (so [that] (it is|its|they are|it ends up|it sits) <on>|<onto>) <spot>
  2* (find <load> a (place|spot|home) <on> <spot>|<load> [,|:] (put|place|leave|set) (it|them|that) <onto> <spot>|<load> (ends|finishes|sits|rests|stays|is wanted|is needed|is due) <on> <spot>|(you havent|you didnt|you never) (put|placed|moved) <load> <onto> <spot> [yet]|let <load> (sit|rest|lie|end up) <on> <spot>|(with|as for|about) <load> , <to_place <them>>)
  (<put> <the> $goal <small> (next to|by|beside|near|in front of|to the left of) the (Sink|Toaster|CoffeeMachine|Microwave|StoveBurner) @CounterTop|<put> <the> $goal <small> (under|below|underneath) the Sink @Cabinet)
  8* <pair>
  $goal <small> ((goes|back|needs to go) (in|on|into|to)|into|onto|to) [the] $place <holder>
pair: |
  4* (<put>|put|put|<i_want>) <one_thing> <onto> <plain_spot> // (and|and|and|, and|,|then|and then|but|, but) <one_thing> <onto> <plain_spot> (||||// (and|, and) <one_thing> <onto> <plain_spot>)
  3* <put> <one_thing> (in|on|into) (<plain_spot>|the $place (Bowl|Plate|Pot|Pan|Box|Cup|Mug)) // <then> <put> <one_thing> <onto> <plain_spot>
  (<carry> <one_thing> to <plain_spot> // [,] and <one_thing> to <plain_spot>|<one_thing> (goes|) (in|on) <plain_spot> // (,|and|, and) <one_thing> (goes|) (in|on) <plain_spot>)
one_thing: (the|the|the|a|) $goal (<small>|<small>|<food>|<dish>)
plain_spot: (the|the|the|the|a|) $place (<holder>|<holder>|Sink|Fridge|CounterTop|DiningTable)
needing: |
  ((we|i|you|well|youll) (||also|still|will) need|(go|go and|lets|please|) (find|find|look for|locate|search for)) (a|a|the|the|some) $goal <small> +held
picking: |
  2* (pick up|pick|take|get|grab) <located (<dish>|<food>)> <then> <treat it>
  (slice|cut) (the $goal <cuttable>|<located <cuttable>>|it) (with|using) the <blade> (in|on|by) the <holder> +sliced
  4* (pick up|pick up|grab|get|take|fetch|bring me|hold) <located <small>> +held
  3* (<wash <located <washable>>>|<chop <located <food>>>|<cook <located <food>>>|<pour <located <vessel>>>)
  2* (<carry> <located <small>> (to|to|over to|into|onto) <plain_spot>|<put> <located <small>> (into|onto) <plain_spot>)
  (put the $goal <small> <beside> the <anything> (in|on) <plain_spot>|put the $goal <small> on the (Chair|Sofa|Bed|CounterTop|DiningTable|Desk) in the $place (Sink|Fridge|Drawer|Box|GarbageCan|Cabinet))
  ((open +open|close +closed) the $goal (Cabinet|Drawer) (<beside> the <anything>|on the (left|right))|<turn> (on +on|off +off) the $goal <light> (on|by|next to) the <holder>)
# What is not to be done adds nothing to the goal.
sparing: |
  5* (<to_place <one_thing>>|<to_place <one_thing>>|<hold <one_thing>> +held) <undone>
  (<wash <the> $goal <food>> <uncut>|<cook <the> $goal <food>> <uncut>|boil <the> $goal Potato +boiled <uncut>|<chop <the> $goal <food>> (without (cooking|washing|heating) it|[,] but dont (cook|wash|heat) it))
  (without (cutting|slicing|washing|cooking) it|dont (cut|slice|wash|cook) it|no need to (cut|slice|wash|cook) it) , [just] <to_place <one_thing>>
  <to_place (the|a) (whole|raw|uncut|unsliced|uncooked|unwashed|dirty) $goal <food>>
undone: |
  3* [,] without (cutting|slicing|chopping|washing|rinsing|cleaning|cooking|heating|boiling|toasting|filling|emptying|opening|breaking|dropping|spilling|cracking) (it|it|it|them|it first|)
  2* (,|, but|but|and) (<dont>|dont) (cut|slice|chop|wash|rinse|clean|cook|heat|boil|toast|fill|empty|open|break|drop) it [first]
  [,] (whole|raw|uncut|unwashed|as it is|in one piece|not (sliced|cooked|washed|cut)|no (slicing|cutting|cooking|washing) [needed]|(no need to|you dont have to) (cut|slice|wash|cook) it|(instead of|rather than) (slicing|cutting|washing|cooking) it|(and|but) (keep|leave) it (whole|raw|dirty))
uncut: ([,] without (cutting|slicing|chopping) it [first]|[,] but dont (cut|slice) it|whole)
serving: |
  2* (make|make|make me|prepare|fix me|put together|assemble|build|<i_want>|<i_want>|(we are|were|you are) making|can i get|whip up) (a|a|a|the|) (|||nice|quick|fresh) (salad whole=salad|sandwich whole=sandwich)
  2* <put> (everything|everything|everything|all the (items|things|stuff|ingredients|components)|all of (this|that) stuff) #-all <onto> <plain_spot> whole=everything
dimming: |
  (<turn>|shut) (off the $goal (DeskLamp|FloorLamp)|the $goal (DeskLamp|FloorLamp) off) +off
  (<turn> (off the $goal <light>|the $goal <light> off)|(put|blow) out the $goal Candle) +off
# The place is wanted, but not named.
tidying: |
  2* (put away <load>|put <load> (away|away|back where it belongs|where (it goes|they belong))) @somewhere
  4* (put|put|place|set|leave|move|<put>) (<one_thing>|<one_thing>|it) ((next to|by|near|beside|behind|in front of|close to|over by|to the (left|right) of) the (<small>|<small>|Television|DeskLamp|HousePlant|Fridge|Sofa|Bed)|where the (<small>|<small>|Toaster) is) @somewhere
  4* ((put|put|set|lay|place) (it|it|that|<one_thing>) (down|down|back|back|down (here|somewhere|anywhere)|back where (it was|you found it|you got it))|(put down|set down|drop|put back|return|let go of) (it|<one_thing>)) @somewhere
  3* <treated> <then> (put <them> (away|back)|return it) @somewhere
  2* (take|get|grab) <the> $goal <small> (from|out of|off) the $place <holder> (,|<then>) <treat it> <then> (put it back|return it)
  2* (take|get|grab) <the> $goal <small> (from|out of|off) the <holder> <then> <treat it>
# What is wrong says what is wanted.
complaint: |
  2* (you|youve|someone|i|why did you) (left|left|leave) (the $goal <switch> (on|running|switched on) +off|the $goal <door> (open|ajar) +closed) (||again|(,|.) fix that)
  (<turn> off the $goal <switch> , (you left it|its still|its been) (on|running) +off|(close|shut) the $goal <door> , (you left it|its still|its been) open +closed)
  (open the $goal <door> , its [still] (closed|shut) +open|<turn> on the $goal <switch> , its [still] off +on)
  2* (wrong|thats the wrong|not that|you got the wrong) $goal <small> (,|.) (<hold <another>> +held|<treat <another>>|<to_place <another>>) other=yes
another: (the other one|the other one|the other|another one|a different one)
discarding: |
  2* (throw away|throw out|toss|discard|dispose of|get rid of|bin|trash|chuck|toss out) <goal <small>> @GarbageCan
  ((throw|toss|chuck) <goal <small>> (away|out)|<is_to_be <goal <small>>> (thrown away|thrown out|discarded|binned)) @GarbageCan
  ((refrigerate|chill|cool) <goal <food>> @Fridge|(throw away|throw out|dispose of|discard) <goal <small>> (in|into) the $place GarbageCan)

hold: |
  5* (pick up|pick up|grab|get|take|fetch|hold) %
  (pick|lift|hold) % up
  (bring me|get me|give me|hand me|pass me|fetch me|grab me|find me) %
  (hold on to|hold onto|keep holding|keep hold of|hang on to|hang onto|carry|be holding|keep a hold of|keep carrying|take hold of|get hold of|keep a grip on) %
  (go get|go and get|go fetch|retrieve|collect|lift|take out|remove|find|bring|snag|pull out|grasp|pickup|go pick up|scoop up|obtain|keep|seize|grip|clutch|snatch|lift up|raise|gather up|acquire|nab|take up|get your hands on|reach for|cling to|retain|get a grip on) %
  (keep|have|hold|take|carry|get) % (in your hand|in your hand|in hand|in your hands|with you|on you|around|around with you|in your grip|in your grasp|along|tight)
  ((take|get|pull) % out|(bring|hand|give|pass) % (to me|here|over))
  (pick up|take|grab|get|lift) % (and|, and|,) (keep hold|hold on|hang on|dont let go|dont put it down|keep it|hold it|dont drop it|keep it with you)
holding: |
  10* <hold <load>> +held
  2* <is_to_be <load>> (in your hand|in your hand|in hand|held|in your hands|in your grip|picked up|with you) +held
  2* (you <must> (be|end up|finish|still be)|end up|finish|finish by|end by|i want you|make sure youre|stay) (holding|holding|carrying|holding on to) <load> +held
  (<load> (stays|stay|goes|ends up|belongs|remains) in your hand|(dont|do not) (put down|let go of|drop) <load>|<get <load>> <then> (hold|keep|hold on to|keep holding|hang on to|keep hold of) <them>) +held
  ((take|get|remove|grab|pull) <the> $goal <small> (out of|from|off) the <holder>|<load> <needs> picking up|you <must> have <load> (in your hand|in hand)) +held
  2* (<load> (stays|remains|is to stay|should stay) (with you|in hand|in your grip)|(dont|do not|never) ((release|let go of) <load>|(put|set) <load> down|let <load> go)|<load> <needs> (fetching|lifting|holding|collecting)|<load> is what you <must> (hold|be holding|pick up|carry|take)|your hand <must> (hold|be holding|have) <load>|in your hand (goes|i want|is where i want) <load>|(youll need|you will need|youll want) <the> $goal <small> [in hand]) +held
taking: |
  (pick up <load>|pick <load> up|<is_to_be <load>> (picked up|lifted|handled)) (at some point|at least once|once|at some stage|along the way) +taken
  (<load> <must> (be moved|have been picked up|have been moved)|(move|shift) <load> (||somewhere else|out of the way|anywhere|elsewhere)) +taken

wash: |
  6* (wash|wash|clean|clean|rinse|scrub) % +clean
  (wash|rinse|clean|wipe|scrub) (% (off|out|up|down|clean)|(off|out|up) %) +clean
  (give % a [good|quick] (wash|rinse|scrub|clean|wipe)|(get|make) % clean|(wash|get|rinse) the dirt off %) +clean
  (wipe|scour|sponge|cleanse|sanitize|sponge down|sponge off|freshen up|hose down|swill|sluice|soap up|spruce up|polish) % +clean
  ((run|hold) % under the (Faucet/tap|Faucet/faucet)|(get|take|clean|remove|scrub) the (dirt|grime|stains|muck|mess) (off|from|off of|out of) %|make % (spotless|shine)|give % a (washing|cleaning|scrubbing)) +clean
washing: |
  8* <wash <goal <washable>>> (|||||<with_water>)
  5* <is_to_be <goal <washable>>> (clean|clean|washed|cleaned|rinsed|spotless|scrubbed|(rinsed off|washed up|nice and clean|sparkling|free of dirt)) +clean
  2* <goal <washable>> <needs> (washing|cleaning|rinsing|scrubbing|a wash|a rinse|a clean|a good scrub) +clean
  2* <goal <washable>> (is|are|looks|is still|s|cant stay|must not stay|shouldnt be|shouldnt be left) (dirty|dirty|filthy|grubby|a mess|stained|not clean) +clean [(,|.|, so|and) (<wash <them>>|rinse with water|needs (washing|a wash|to be cleaned))]
  (<i_want>|make sure you have|we should have) (a clean ^clean $goal <washable>|<few> clean ^clean $goal $plural <washable>)
  ((do|wash|clean) (the #-all|#all the) $goal $plural Dishware/dish|(wash|clean|rinse) (the|that|<every>) dirty $goal <washable>|(wash|clean|rinse) <every> $goal <group>) +clean
with_water: (in the Sink|with water|under the Faucet|with the DishSponge|at the Sink|in the Bathtub|using the Sink|with soap and water|well)

chop: |
  6* (slice|slice|slice|cut|cut|chop|(dice|carve|halve|carve up|mince|split|divide|quarter|cut into|slice into|cut through|shred|dice up)) % +sliced
  (slice|cut|chop) (up %|% up|% (into|in|in to) (slices|pieces|half)) +sliced
  ((take|put|use|run) (a|the) <blade> (to|on|through) %|(turn|make|divide|get|carve) % (into|in) (slices|pieces)|make slices (of|from|out of) %) +sliced
slicing: |
  7* <chop <goal <food>>> (|||(with|using) (a|the) <blade>)
  4* <is_to_be <goal <food>>> (<cut>|<cut>|in slices|in pieces|cut into slices|sliced up) (|||(with|using) a <blade>) +sliced
  <goal <food>> <needs> (slicing|cutting|chopping|cutting up) +sliced
  2* (use (a|the) <blade> (to|and)|(get|grab|find|take|pick up) (a|the) <blade> (and|to|and then|, then|and use it to)|with (a|the) <blade> [,]) <chop <the> $goal <food>>
  (make|cut|prepare|slice|i need|we need|cut me|make me) (a <slice>|#one <slice>|<few> <slices>|some <slices>) #-one of $goal <cuttable> +sliced
  ((crack|break|crack open) <goal Egg>|<is_to_be the $goal Egg> (cracked|broken)|<i_want> (some|a) <cut> $goal <cuttable>) +sliced
  (<goal <food>> (<needs> (carving|dicing|cutting|the Knife/knife)|(is still|shouldnt stay|cant stay|shouldnt be left) (whole|uncut))|<slices> of $goal <cuttable> (are needed|are what i need)) +sliced
  ((break open|break|smash) <goal Egg>|(crack|break) <goal Egg> open|<goal Egg> <needs> (cracking|breaking)|<is_to_be <goal Egg>> (cracked|broken|cracked open)) +sliced
blade: (Knife/knife|Knife/knife|Knife|ButterKnife)

cook: |
  5* (cook|cook|cook|heat|heat up|warm|warm up|microwave|(fry|bake|roast|reheat|grill|nuke|cook up|fry up|zap|sear|saute|steam|broil)) % +cooked
  (heat|warm) % up +cooked
  ((cook|fry|heat) % (up|through)|(make|get) % (hot|warm)|(put|apply) some heat (on|to|into) %|give % some heat) +cooked
cooking: |
  5* <cook (<goal <food>>|<goal <food>>|<pieces>|<pieces>|<goal <dish>>)> (|||(in|in|using|with) (the|the|a) (Microwave|Microwave|Pan)|on the StoveBurner)
  3* <is_to_be (<goal <food>>|<pieces>)> (<hot>|cooked|heated up|cooked through) +cooked
  ((<goal <food>>|<pieces>) <needs> (cooking|heating|warming up|heating up)|use the (Microwave|StoveBurner) to <cook <the> $goal <food>>) +cooked
  3* (boil|boil|boil|boil up|hard boil|simmer) <goal (Potato|Potato|Egg)> (|||in water|in (a|the) Pot [of water]|on the StoveBurner) +boiled
  2* (<is_to_be <goal Potato>> boiled|<goal Potato> <needs> (boiling|a boil)|(make|<i_want>|prepare) a boiled $goal Potato|cook <the> $goal Potato in boiling water) +boiled
  3* (toast <crumb> (|||in the Toaster|using the Toaster)|toast <crumb>|<is_to_be <crumb>> toasted|<crumb> <needs> toasting) +sliced +cooked
  $goal Bread/toast (a <slice>|#one <slice>|the <slice>|<few> <slices>|#both <slices>|<few> of the <slices>) +sliced +cooked
  2* (make|make|make me|prepare|<i_want>|fix me) <toast>
  (make|prepare|make me) a $place Plate/plate of ^sliced ^cooked $goal Bread/toast
  (make|prepare|<i_want>) (a|#one|<few>) <hot> ((<slice>|<slices>) of $goal <cuttable>|$goal <cuttable> (<slice>|<slices>)) +sliced +cooked
  (<goal <food>>|<pieces>) (<needs> (cooking|frying|some heat)|(is still|shouldnt be|cant stay|shouldnt stay) raw) +cooked
  ((cook|heat) <goal Potato> in [boiling|hot] water|give <goal Potato> a boil|bring <goal Potato> to (a|the) boil|(poach|parboil|blanch) <goal Potato>|let <goal Potato> (boil|simmer)) +boiled
  2* ((turn|make) <crumb> into toast|make toast (of|from|out of|with) <crumb>|(brown|crisp|crisp up|toast up) <crumb>|<is_to_be <crumb>> (browned|toast|made into toast|turned into toast|crispy|golden)|run <crumb> through the Toaster|give <crumb> a toasting) +sliced +cooked
crumb: (it|them|<the> $goal Bread|(a|the|#one|<few>) ((<slice>|<slices>) of [the] $goal Bread/bread|$goal Bread/bread (<slice>|<slices>)))

turn: (turn|turn|turn|turn|switch|switch|(flip|flick|power|put|toggle|click))
switching: |
  5* (<turn> on <goal <switch>>|<turn> <goal <switch>> (|||back) on) +on
  (turn|switch|shut) (of <goal <switch>>|<goal <switch>> of) +off
  5* ((<turn>|shut) off <goal <switch>>|(<turn>|shut) <goal <switch>> (|||back) off) +off
  2* (start|run|activate|start up|fire up|power up|light|boot up|engage|enable|crank up|ignite|light up|kick on) <goal <switch>> +on
  2* ((stop|deactivate|kill|power down|shut down|turn out|put out|cut|extinguish|blow out|disable|cut off|cut the power to|unplug|silence) <goal <switch>>|(stop|shut) <the> $goal <switch> (running|from running|down)) +off
  4* <is_to_be <goal <switch>>> (on|on|on|turned on|switched on|running|(going|started|lit|powered on|active|in the on position|powered up|activated|working|flowing)) +on
  4* <is_to_be <goal <switch>>> (off|off|off|turned off|switched off|shut off|(stopped|powered off|powered down|out|in the off position|shut down|deactivated)) +off
  (<goal <switch>> (<needs> (turning|switching)|stays|goes|)|(turn|switch) <several> $goal $plural StoveKnob) (on +on|off +off)
  (let <the> $goal Faucet run +on|(dont leave <the> $goal <switch> (on|running)) +off|(open +on|close +off|shut +off) the $goal Faucet|(turn|switch) the $goal (Faucet/sink|Faucet/water|$plural LightSwitch/light) (on +on|off +off))
  ((start|fire|power|boot) <goal <switch>> up|(set|get) <goal <switch>> (going|running|to on|working|started)) +on
  (power <goal <switch>> down|(set|turn) <goal <switch>> to off|<goal <switch>> (shouldnt be|must not be|mustnt be|cant be|shouldnt stay|cant stay|shouldnt be left) (running|left on|left running)|<goal <switch>> <must> stop) +off
  2* ((on +on|off +off) (with|goes) <goal <switch>>|<the> $goal <switch> is still (on|running) (,|, so) <turn> it off +off|<goal <switch>> [,|:] <turn> (it|them) (on +on|off +off)|<goal <switch>> <must> (go|come|turn|switch) (on +on|off +off)|<goal <switch>> <needs> (starting +on|stopping +off))
opening: |
  4* ((open|open|open|open|open up|(pull|swing|pop|slide|throw|prop) open) <doors>|(pull|swing|slide|prop|pop|throw|tug|yank) <doors> open|open <doors> up) +open
  4* ((close|close|shut|shut|close up|((push|swing|slide|slam) (shut|closed)|seal)) <doors>|(push|swing|slide|pull|slam|snap) <doors> (shut|closed)|(close|shut) <doors> (again|up)) +closed
  3* <is_to_be <doors>> (open|open|open|opened|ajar|wide open|standing open|opened up) +open
  3* <is_to_be <doors>> (closed|closed|shut) +closed
  (<doors> (<needs> (opening +open|closing +closed|shutting +closed)|(stays|remains|) (open +open|closed +closed|shut +closed))|dont leave <doors> open +closed)
  (<doors> (shouldnt be left|cant stay|mustnt stay) open|<doors> is still open (,|, so) (close|shut) it) +closed
  (((close|shut) the $goal Microwave <then> ((turn|switch) it on|start it|run it)|<is_to_be the $goal Microwave> (shut|closed) and (on|running|switched on)) +closed +on|(<turn> off the $goal Microwave <then> open it|<is_to_be the $goal Microwave> off and open) +off +open)
doors: (<goal <door>>|<goal <door>>|<goal <door>>|the $goal <door> (door|door|doors|lid)|the door (of|to|on) the $goal <door>)

fill: |
  3* (fill|fill|fill up|refill|top up) % (with water|with water|with water|with some water||at the Sink|from the Faucet|with water from the Sink) +water
  (fill % up [with water]|(put|pour|run|get|add) [some] water (in|into|to) %) +water
  (top % (up|off) [with water]|(let|draw|i want|i need|there should be|put) [some] water (in|into) %|(load|supply|top off) % with water|water (goes|should go|belongs|<must> be) (in|into) %|(run the Faucet/tap into|get water for) %) +water
brew: |
  (fill|fill up) % with [some|fresh] coffee +coffee
  (make|brew|put|pour|prepare|get) [some|a] coffee (in|into) % +coffee
  (run|serve|add|dispense|i need|i want|id like|there should be|make|brew) [some|a|fresh] coffee (in|into|to|using) % +coffee
  ((top up|load|refill) % with coffee|top % up with coffee|use % (for|to make) coffee|coffee (goes|belongs|should go|<must> be) (in|into) %) +coffee
pour: |
  2* (empty|empty|pour out|empty out|dump out|drain|tip out|(drain out|pour away|spill out|clear out)) % (||||into the Sink|in the Sink) +empty
  2* ((pour|empty|dump|tip|drain) % (out|away)|(pour|dump|tip|empty|get|drain|get rid of|throw|remove|discard|spill|pour away) [out] (the water|the coffee|the liquid|everything|whats|the contents) (out of|from|in|of) %) +empty
filling: |
  3* <fill <goal <vessel>>>
  2* (<is_to_be <goal <vessel>>> (filled with water|full of water|filled|filled up|full)|<goal <vessel>> (<needs> (water|water in it|filling|filling with water)|<must> (have|hold|contain) water [in it])) +water
  2* (water|water|water|go water) <goal HousePlant> (||||with the <vessel>|using a <vessel>) +water
  2* (<is_to_be <the> $goal HousePlant> watered|the $goal HousePlant (<needs> (water|watering|some water|a drink)|(is|looks) (dry|thirsty) [, water it])|give the $goal HousePlant (some water|water|a drink)|(pour|put) [some] water (on|into|over) the $goal HousePlant|use (a|the) <vessel> to water the $goal HousePlant) +water
  3* (make|make|make me|brew|prepare|fix me|get me|<i_want>|<i_want>|pour me|i could use|i fancy|id kill for|im dying for|how about|any chance of) ((|some|a|a fresh|the|my) $goal Mug/coffee|a ($goal Mug/mug|$goal Mug/cup) of coffee) (|||||with the CoffeeMachine|in the CoffeeMachine) +coffee
  (id love|id like|i want|i need|time for) (a|some|my) [morning] $goal Mug/coffee +coffee
  2* <brew (<goal Mug/mug>|<goal (Mug|Cup/cup)>|a clean ^clean $goal Mug/mug)>
  2* (<is_to_be <goal Mug/mug>> (filled with|full of) coffee|<goal Mug/mug> (<needs>|<must> (have|hold|contain|end up with)) coffee [in it]|(there <must> be|<i_want>) coffee in the $goal Mug/mug|coffee (goes|<must> (go|be)) in the $goal Mug/mug) +coffee
  4* <pour <goal <vessel>>>
  2* (<is_to_be <goal <vessel>>> (empty|empty|emptied|poured out|drained|emptied out)|<goal <vessel>> <needs> (emptying|pouring out)) +empty
  (<goal HousePlant> <must> (get|have) (water|some water|a drink|a watering)|(hydrate|sprinkle|irrigate|wet|douse) the $goal HousePlant|give it (a drink|some water)|<is_to_be it> watered) +water
  (<goal <vessel>> (<needs> (draining|tipping out)|<must> (have|hold|contain) (no water|nothing|no liquid|no coffee) [left] [in it])|(there <must> be|i want|leave) (no water|nothing|no liquid) [left] in <the> $goal <vessel>) +empty

# Several changes to one object.
chain: |
  6* <get <load>> <then> <to_place (<them>|<them>|<them>|)>
  2* <get <goal <small>>> <then> <treat (<them>|<them>|)> [<then> <to_place <them>>]
  6* <treated> <then> <to_place (<them>|<them>|<them>|)>
  2* <treated> (<then> <treat <them>>|, <treat <them>> <then> <to_place <them>>|<then> (hold|keep holding|hold on to|pick up|bring me) <them> +held)
  3* <chop <the> $goal <cuttable>> <then> (<to_place <share>>|<cook <share>> [<then> <to_place <them>>]|<hold <share>> +held)
  (wash +clean|rinse +clean|slice +sliced|cut +sliced|cook +cooked|heat +cooked|empty +empty) (and|,) (<to_place <goal <small>>>|<treat <goal <small>>>)
  4* <is_to_be <goal <small>>> <state> (and|and|, and|,|and then) (<state>|<state> and <on> <spot>|[put|placed] <on> <spot>|<on> <spot>|in your hand +held)
  <is_to_be <goal <small>>> <on> <spot> (and|,|, and) <state>
  (<to_place <load>> (after|once you have|when youve|but first) <treat <them>>|(after you|once you) <treated> , <to_place <them>>)
  (toast <crumb> +sliced +cooked <then> <to_place <them>>|<chop the $goal Bread> <then> toast (<share>|it) +cooked|<wash <the> $goal Mug/mug> <then> (<brew it>|make coffee +coffee))
  <put> <load> in the $place (Microwave|Toaster|CoffeeMachine) // <then> $again ((turn|switch) it on +on|start it +on)
  (<put> <load> in the $place <door> // <then> $again (close|shut) (it|the door) +closed|open the $goal <door> +open // <then> <put> <load> (in it|inside|in there|in) @before)
  2* (<to_place <load>>|<is_to_be <load>> <on> <spot>) <then> <treat <them>>
  <treat <the> $goal <small>> , <treat it> <then> <treat it>
  2* open the $goal <door> +closed $later // (,|<then>) ((take out|get|grab|take|get out) <one_thing> +held|(take|get) <one_thing> out +held|put <one_thing> (in it|inside|in) @before) (and|, and|, then|and then) (close|shut) (it|it|the door) (||again|again|afterwards|after)
  (<turn> on the $goal <switch> <then> [<turn> it] off [again] +off|open the $goal <door> <then> (close|shut) it [again] +closed|<turn> the $goal <switch> off <then> [<turn> it] [back] on [again] +on)
  2* fill (a|the) $goal <vessel> with water +water <then> <put> it (in|on) the $place (Microwave|Microwave|Fridge|StoveBurner|CoffeeMachine|<holder>)
  ((close|shut) the $goal (Laptop|Book|Box) +closed|open the $goal (Laptop|Book|Box) +open|(turn|switch) (off +off|on +on) the $goal (Laptop|CellPhone)) <then> <to_place it>
  (before you <treat <the> $goal <small>> , <treat it>|if the $goal <washable> is (dirty|filthy|not clean) [,] <wash it>)
fronted: |
  (<state>|<state>|on +on|off +off|open +open|(closed|shut) +closed) (is how (i want|i need|id like) <goal <anything>>|is (how|what) <goal <anything>> <must> be|, thats how <goal <anything>> <must> be)
  (washing +clean|cleaning +clean|slicing +sliced|cooking +cooked|boiling +boiled|emptying +empty|opening +open|closing +closed|holding +held|turning on +on|turning off +off|switching off +off|picking up +held) <goal <anything>> (is next|is needed|would help|is whats left|comes next|is the next step|is the job)
  (would you mind|how about|start by|try|what about|finish by|i need help) ((washing +clean|cleaning +clean|rinsing +clean|slicing +sliced|cutting +sliced|cooking +cooked|heating +cooked|boiling +boiled|emptying +empty|opening +open|closing +closed|grabbing +held|getting +held|turning on +on|turning off +off|picking up +held|filling +water) <goal <anything>>|(putting|placing|moving|leaving|setting) <load> <onto> <spot>)
  <the> $goal <small> (,|:) (<state>|<treat it>|<hold it> +held)
share: |
  (a <slice>|a <slice>|#one <slice>|<few> <slices>|<few> of the <slices>|the <slices> #-several|#one|#all the <slices>)
treat: (<wash %>|<wash %>|<chop %>|<cook %>|<cook %>|<fill %>|<pour %>|<brew %>|boil % +boiled)
treated: (<wash <goal <washable>>>|<wash <goal <washable>>>|<chop <goal <food>>>|<cook (<goal <food>>|<pieces>)>|<fill <goal <vessel>>>|<pour <goal <vessel>>>|boil <goal Potato> +boiled|(make|brew) [some] $goal Mug/coffee +coffee)
state: ((clean|washed|rinsed|cleaned) +clean|<cut> +sliced|<hot> +cooked|boiled +boiled|toasted +sliced +cooked|(filled with|full of) (water +water|coffee +coffee)|(empty|emptied|poured out) +empty)
