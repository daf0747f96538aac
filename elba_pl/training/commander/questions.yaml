# Questions for the Commander's parser to learn from, written by a model, one template a line.
# <rule> is a line of that rule, and (a|b|) a choice. word/tag is one of the tagger's tags, and "unk"
# stands for a word that it has never seen. These rules come from the lexicon: <name>, <portable>,
# <food>, <vessel>, <furniture>, <receptacle>, <group> and <fixture>.

# Each intent's share of the examples. The rule of its name asks it.
intents:
  next: 9
  done: 6
  location: 12
  direction: 2
  appearance: 2
  about: 7
  fitting: 5
  wanted: 33
  seen: 11
  count: 8
  census: 3
  together: 2
  how: 3
  chat: 2
  unclear: 5

rules:
  # What surrounds a question.
  lead: |
    ()
    ()
    ()
    ()
    ()
    ()
    <hello> (,|.|!|)
    <hello> (,|.|!|)
    <preface> (,|:|.|)
    <report> (.|.|,|!|;|) (|||so|now|but|and)
    <report> (.|.|,|) (|||so|now|<preface> ,)
    <hello> (,|.|!|) <report> (.|,|)
    <report> . <report> .
  tail: |
    ?
    ?
    ?
    ?
    ?
    ?
    ?
    (.|)
    ()
    (,|) (please|please|commander|then|now|exactly|by any chance|at this point|for this task|for the task|today|if you don't mind|plz|pls|by the way|at the moment|right now) (?|?|)
    ? <afterword> (.|!|)
  filler: |
    (just|also|maybe|perhaps|actually|exactly|please|really|now|currently|specifically|possibly|precisely|then|simply|probably|,)
  hello: |
    (ok|okay|k|sure|alright|all right|got it|understood|great|thanks|thank you|hi|hello|hey|sorry|well|so|and|also|now|yes|hmm|oh|um|perfect|noted|no problem|of course|will do|sounds good|certainly|excuse me|apologies|actually|wait|finally|lastly|first|next|commander|cool|nice|unk)
    (hi|hello|hey|good morning|good day|greetings|thanks|ok|sorry) (,|) (commander|there|again|unk)
    (thanks|thank you) (for the|for that|for your) (help|information|clarification|tip|hint|patience|instructions|unk)
    (sorry|my apologies) (to bother you|for the delay|for the confusion|to ask again|for the unk)
  preface: |
    (just|) to (confirm|clarify|be sure|be clear|check|double check|make sure|be safe|unk)
    (quick|one more|another|a quick|one last|a unk) (question|thing|check|clarification)
    before I (continue|proceed|start|begin|go on|finish|move on|stop|get started|wrap up|do anything else|unk)
    (I have a question|I need some help|I'm a bit confused|I'm stuck|I'm not sure|I want to be sure|I'm ready|I'm ready to help|I want to get this right|I need more information|I'm lost|I'm a little unk|just checking|out of curiosity)
    (to|in order to) (complete|finish|continue with) (the|this|my) (task|job|goal)
    (for|regarding|as for) (this|the) (task|goal|next step)
    (question|ask|driver|robot|step <number>|<number> .|<number>)
  report: |
    (I|I've|I have|I just|I already|I've now|I have successfully|I have finished and) (found|got|picked up|grabbed|located|washed|cleaned|rinsed|sliced|cut|cooked|boiled|toasted|emptied|filled|moved|taken|retrieved|placed|prepared|made|unk) <said> (||||<somewhere>|and <said>|as you asked|as requested|already)
    (I|I've|I have) (put|placed|left|set) (<said>|it|them) <somewhere>
    (I have|I'm holding|I am holding|I'm carrying|I see|I can see|there is|there are|I only see|I notice|have|got|found) <said> (|||<somewhere>|here|now|in my hand)
    <said> (is|are|has been|have been|is now|is already|looks|seems|) (clean|dirty|sliced|cooked|done|ready|empty|full|washed|boiled|placed|cut|toasted|too small|unk|<somewhere>|<somewhere>)
    (I|I've|I have) (checked|searched|looked in|opened|closed|tried|turned on|turned off|reached) the (<furniture>|<fixture>) (||and the <furniture>|already|but found nothing|but it's empty|but it isn't there)
    I (can't|cannot|don't|do not|couldn't|didn't|am unable to) (see|find|locate|reach|seem to find|spot) (<said>|it|one|any|anything) (||<somewhere>|anywhere|here)
    (I'm|I am) (at|near|by|in front of|standing at|next to|facing) the (<furniture>|<fixture>)
    (I've|I have) (finished|completed|done) (that|that step|the previous step|what you asked|washing <said>|slicing <said>|cooking <said>|unk)
    (done|ok done|that's done|that is done|it didn't work|that failed|I've looked everywhere|it isn't there|it won't fit|nothing there|the coffee is ready|coffee made|I made the (coffee|toast|salad|sandwich)|the plant is watered)
    (you|you just) (mentioned|said|asked for|told me to get) <said>
  said: |
    (the|the|the|a|<number>|some|both|the dirty|a clean|the first|all the|several|) (<portable>|<portable>|<food>|<food> slices|slices of <food>|unk)
  somewhere: |
    (in|on|inside|near|at) (the|the|a) <receptacle>
  afterword: |
    (thanks|thank you|please let me know|let me know|please advise|just checking|thanks in advance|please confirm|please|unk)
    I (can't|don't|couldn't|cannot) (find|see|locate) (it|one|them|any) (|anywhere|here|<somewhere>)
    I('m| am) (not sure|ready|lost|stuck|unsure|ready to (start|help|continue)|unk)
    I (want|need|would like) to (be sure|make sure|get it right|know|complete the task|finish the task)
    I (already|have|) (checked|looked in|searched) the <furniture>
  tell: |
    (can|could|would|will) you (|please|kindly|possibly) (tell me|let me know|say|clarify|specify|explain|remind me|confirm|indicate|show me|point out|check|share|describe|advise me on|help me understand|help me figure out|unk)
    (do you know|do you happen to know|any idea|do you remember|may I ask|can I ask|would you mind telling me|can you see)
    (please|) (tell me|let me know|specify|clarify|confirm|remind me)
    (I'd like to know|I need to know|I wonder|I was wondering|I'm not sure|I don't know|I am unsure|I want to know|it's unclear to me)
  whether: |
    <tell> (if|whether)
    (can|could) you (|please) (confirm|verify) (that|)
  i_should: |
    I (should|need to|have to|must|am supposed to|ought to|am meant to)
    (you want|you'd like|you would like|you need|you expect) me to
    (we should|we need to|to)
  do_i: |
    (should|should|should|shall|do|must|can) (I|I|I|we)
    (do I need to|do I have to|am I supposed to|am I meant to|do we need to|am I expected to)
    (do you want|would you like|do you need|would you prefer|did you want) me to
  should_i: |
    should I
    should I
    should I
    should I
    <do_i> (||||also|now|first|just|really|then|go ahead and|try to|actually|still/still)
    <do_i>
    (is it|would it be) (necessary|required|ok|okay|fine|correct|right|alright|acceptable|important|a good idea|helpful|best|part of the task) (to|for me to|if I)
    is (the|my|our|your) (task|goal|job|next step|objective|plan|idea|aim) to
    does the (task|goal|job|recipe) (require|need|ask|expect) (me to|that I)
    <whether> <i_should>
    (so|) (I should|I need to|I have to|you want me to|want me to|need me to|may I|could I|will I need to|are you asking me to|did you mean for me to|do you mean|do you think I should|would you like to have me)

  # Objects.
  number: |
    (1|2|3|4|5|6|12|one|one|two|two|three|four|five|six)
  the: |
    (the|the|the|the|the|the|the|the|a|an|this|that|my|your|some|these|those|)
  trait: |
    (dirty|dirty|unwashed|filthy|stained)/the-dirty
    (clean|clean|washed|cleaned|rinsed)/the-clean
    (cooked|boiled|toasted|baked|microwaved)/the-cooked
    (empty/the-empty|(full|filled)/the-full|(open|opened)/the-open)
    (other|other|second|remaining|next|last|third|2 nd|spare|extra)/other
    (other|remaining|next)/other dirty/the-dirty
    (left/left|right/right hand|leftmost/left|rightmost/right)
    (first|nearest|closest|correct|required|right|needed|specific)
    (blue|red|white|black|green|brown|big|bigger|small|large|round|wooden|tall|broken|upper|lower|top|bottom|unk|unk)/unread
  lying: |
    (that is|that's|which is|that are|sitting|lying|currently|from) (on|in) the <furniture>/at
    (from|from|out of|off) the <receptacle>/at
    (that is|that's|which is) (by|near|next to|beside|closest to) the <name>/near
    on (the|my) (left/left|right/right) (||side)
  there: |
    (on|in) the <receptacle>/at
    (by|near|next to|beside|closest to|close to) the <name>/near
    <lying>
  slices: |
    <food>/obj (slice|slices|slices|pieces|piece)/piece
    (slice|slices|slices|piece|pieces)/piece of (|||the|cooked/the-cooked) (<food>|<food>|<food>|toast)/obj
    (sliced|sliced|cut|chopped)/piece <food>/obj
    (cooked|toasted)/the-cooked <food>/obj (slice|slices)/piece
    (toast/obj|cracked/piece egg/obj|(slices|slice|pieces)/piece)
  noun: |
    <portable>/obj
    <portable>/obj
    <portable>/obj
    (<food>|<vessel>)/obj
    (<name>|<name>|<group>)/obj
    <slices>
  it: |
    (it|it|it|it|them|them|this|that|these|those)/it
    (this|that) one/it
    (the other/other one/it|the others/other|another/other one/it|the (dirty/the-dirty|clean/the-clean) one/it)
  thing: |
    the <noun>
    the <noun>
    the <noun>
    <the> <noun>
    <the> <noun>
    <the> <noun>
    (the|the|a) <trait> <portable>/obj
    (another|a different|a second)/other <noun>
    <it>
    <it>
  things: |
    <thing>
    <thing>
    <thing>
    <thing>
    <thing>
    (|||just|only|exactly) <number>/count (<noun>|<slices>)
    (all/all the|all/all the|all/all of the|all/all|every/all|each/all|both/all|both/all of the) <noun>
    (them/it all/all|all/all of them/it|(anything|something)/any|any/any <noun>)
    the <portable>/obj <lying>
  in: |
    (in|in|in|on|on|on|into|onto|inside|on top of|back in|back on|inside of)
  place: |
    <in> the <receptacle>/place
    <in> the <receptacle>/place
    <in> the (<furniture>|<furniture>|<name>)/place
    <in> (a|a|any|one of the|that|this|the|a clean|) <receptacle>/place
  put: |
    (put|put|put|put|place|place|set|leave|move|store|drop|lay|serve|keep|return|add|arrange|position|deposit|stack|gather|collect)/move
  means: |
    in the (kitchen|bathroom|) sink/with
    (in|on|using|with|at) (the|a) (microwave|stove|pan|pot|sink|toaster|oven|coffee machine|<fixture>)/with
    (with|using) (the|a) (knife|<portable>)/with
  aside: |
    (when|once|after|if) (<said>|it) (is|are) (done|ready|finished|cooked|clean|sliced)
    (first|too|as well|also|now|next|again|for you|afterwards|at the end|at all|beforehand|when I'm done|after that|yet)
    (before|after|when) (serving|using|placing|slicing|cooking|washing|cleaning|rinsing|cutting|moving) (it|them|<said>|)
    (before|after|once) I (serve|use|place|slice|cook|wash|clean|finish with|pick up|put away|find) (it|them|<said>)
    (or not|or no|to complete the task|to finish the task|as part of the task)

  # What is done to an object, as a verb phrase and as a predicate.
  verb: |
    (clean|clean|wash|wash|rinse|scrub|wipe)/clean (|||||off|out|up)
    (slice|slice|slice|cut|cut|chop|dice|crack)/sliced (|||||up)
    (cook|cook|cook|heat|fry|bake|roast|microwave|toast|toast|warm)/cooked (||||||up)
    (boil|boil|poach)/boiled
    (empty|empty|dump|drain|pour)/empty (||out)
    (pick/taken up|pick/taken up|(grab|take|fetch|get|retrieve|lift|remove|collect)/taken)
    (hold/held|hold/held|hold/held on to|keep holding/held|be holding/held|end up holding/held|keep hold/held of|carry/held)
    (open/open|(close|close|shut)/closed)
    (turn|turn|switch|toggle|power) (on/on|off/off)
    (start/on|activate/on|run/on|stop/off|shut off/off|deactivate/off|fill/water|fill/water up|water/water)
  act: |
    <verb> <it>
    (pick/taken up|(take|grab|get|remove)/taken|(wash|clean|rinse)/clean|(slice|cut)/sliced|(use|try)/need|empty/empty) the <portable>/obj (on|in) the <furniture>/at
    <verb> <things>
    <verb> <things>
    <verb> <things>
    <verb> the <name>/obj
    <put> <things> <place>
    <put> <things> <place>
    <put> <things> <place>
    (move|bring|take|carry|transfer|return|deliver|add)/move <things> (to|to|over to|back to) (the|the|a) <receptacle>/place
    <put> the <portable>/obj on the <furniture>/at <place>
    <special>
    <special>
    <special>
  special: |
    (turn|switch|leave|keep) (the (<fixture>|<name>|water)/obj|it/it) (on/on|off/off|running/on)
    (turn|switch|shut) (on/on|off/off) the (<fixture>|water)/obj
    (leave|keep) (the <furniture>/obj|it/it) (open/open|closed/closed|shut/closed)
    (pick/taken <it> up|keep <thing> in my (hand|hands)/held|take/taken <thing> out|(pour|empty|dump)/empty <thing> out)
    (pick/taken up|(take|grab|get|remove)/taken|(wash|clean)/clean|slice/sliced) the <portable>/obj <there>
    (make|brew|prepare|pour|get you) (|some|a|the|a cup of|a mug of|fresh) coffee/coffee (||in (the <vessel>/obj|it/it|a clean <vessel>/obj)|with the coffee machine/with)
    fill (<thing>|the <vessel>/obj) (|up) with (water/water|water/water|coffee/coffee|unk/unread)
    (put|pour|add|get) (|some|the) (water/water|coffee/coffee) (in|into|on|to) (the <vessel>/obj|the plant/obj|it/it)
    (water/water the (plant|house plant)/obj|give the plant/obj (some|) water/water)
    (pour|empty|dump)/empty (out|) the (water|coffee|liquid) (from|out of|in) the <vessel>/obj
    (cook/cooked|boil/boiled|heat/cooked|toast/cooked|wash/clean|rinse/clean|clean/clean|slice/sliced|cut/sliced) <thing> <means>
    use (the|a) <name>/with to <verb> <thing>
    (boil/boiled <thing> in (water|a pot/with of water)|(cut|slice)/sliced <thing> into (slices|pieces)|(rinse|wash)/clean <thing> with water)
    (make|prepare|cut) (|a|some|<number>/count) <slices>
    (make|prepare|assemble|put together|build) (a|the|you a|) <dish>
    (use|use|find|look for|include|involve|touch|do (something|anything) with|worry about|deal with|try|interact with)/need <thing>
    (use|include|add|put)/need <things> (in|on|for|to) the <dish>
    (move|relocate)/move <thing> (||somewhere|anywhere|somewhere else|at all)
    <put> <thing> (anywhere|somewhere|away|back|down) (||specific|in particular|special|else|particular)
    <put> <thing> (anywhere|somewhere) (specific|in particular) (|<aside>)
    (skip|forget about|not bother with|do without) (rinsing|washing|cleaning|slicing|cooking|toasting)/unread <thing>
    use (the|a|this) <name>/with (to (carry|fetch|get) (the|some|) water|for (slicing|cutting|boiling|watering|cooking))
    (ignore/skip <thing>|skip/skip <thing>|forget/skip about <thing>)
    leave/skip <thing> (alone|alone|as is|as it is|where it is|untouched)
    leave <thing> (whole/whole|raw/raw|uncut/whole|dirty/dirty|uncooked/raw|unwashed/dirty|empty/empty)
    (use|serve|put)/need (a|the) (raw/raw|whole/whole|uncooked/raw) <food>/obj
    <put> (a|the) (raw/raw|whole/whole|uncooked/raw) <food>/obj <place>
    (<verb>|<verb> first|<verb> again)
  odd_act: |
    <put> <thing> (by|near|next to|beside|close to)/unread the <name>
    (throw|toss)/unread <thing> (away|out)
    (<verb>|<put>) <thing> <in> a (different|separate)/unread <receptacle>/place
    (paint|break|eat|drink|peel|wear|sell|hide|burn|smash|dry|fold|mash|season|mix|freeze|cool|flush|lock|read|charge|unplug|spread|melt|discard|fix|shake|flip|push|swap|replace|unk|unk|unk|unk)/unread <thing> (|||<place>)
    (not|never|avoid|stop)/unread <act>
    <act> (without|except|unless|instead of|rather than|but not|apart from|other than)/unread (<said>|cutting it|washing it|cooking it|<somewhere>|unk)
    <put> <thing> (under|behind|beside|near|next to|by|between|above|below|in front of|outside|underneath)/unread the <name>
    <put> <thing> <in> the (other|dirty|left|top|upper|lower|blue|big|second|unk)/unread <receptacle>/place
    <put> <thing> (there|here)/unread
    (<verb>|<put>|use/need) (the|a|some) (banana|cheese|milk|onion|dishwasher|napkin|butter|dog|door|unk|unk)/unread (||<place>)
    <act> (twice|thinly|quickly|slowly|halfway|for (five|10) minutes|upside down|tomorrow)/unread
    <verb> (more|fewer|less)/unread than <number> <noun>
  dish: |
    (salad|salad|sandwich|sandwich|breakfast|omelette|omelet|sandwiches|salads)/dish
  state: |
    (clean|clean|cleaned|washed|rinsed)/clean
    (sliced|sliced|cut|chopped|cracked|diced)/sliced (||||up)
    (cooked|cooked|heated|toasted|microwaved|fried|baked)/cooked
    (boiled/boiled|(empty|emptied|drained)/empty|poured/empty out|watered/water)
    ((open|opened)/open|(closed|shut)/closed)
    (turned|switched|) (on/on|off/off)
    (filled|full) (with|of) (water/water|coffee/coffee)
    (picked/taken up|in my hand/held|held/held|(filled|full)/water|running/on)
    (dirty/dirty|dirty/dirty|raw/raw|whole/whole|uncooked/raw|unwashed/dirty)
  end: |
    <state>
    <state>
    <state> <means>
    (|placed/move|put/move|served/move|stored/move|left/move) <place>
    (|placed/move|put/move) <place>
    moved/move (|to the <receptacle>/place)
  goes: |
    (be|be|end up|stay|remain|get) <end>
    (go|go|belong|end up|sit)/move <place>
  gerund: |
    ((washing|cleaning|rinsing)/clean|(slicing|cutting|chopping)/sliced|(cooking|toasting|heating)/cooked|boiling/boiled|emptying/empty|watering/water|filling/water|moving/move|turning (on/on|off/off)|closing/closed|opening/open|picking/taken up)

  # The goal agent's own phrases.
  own_noun: |
    the (<name>|<portable>|<portable>)/obj
    the (<name>|<portable>|<food>|<vessel>)/obj
    the (<food>/obj slice/piece|<food>/obj slice/piece|cracked/piece egg/obj)
  own_act: |
    put/move <own_noun> (in|on) the (<receptacle>|<receptacle>|<receptacle>|<name>|<name>|microwave)/place
    (pick/taken up|hold/held|clean/clean|slice/sliced|cook/cooked|boil/boiled|empty/empty) <own_noun>
    (make coffee/coffee in|turn on/on|turn off/off|open/open|close/closed|water/water|crack/sliced) <own_noun>
    (fill <own_noun> with water/water|put/move <own_noun> (in|on) the <receptacle>/place)
  own_count: |
    how many (<name>/obj|<portable>/obj|<food>/obj slices/piece|cracked/piece eggs/obj) should I (put/move (in|on) the <receptacle>/place|put/move (in|on) the (<name>|<name>|microwave|toaster|stove burner)/place|pick/taken up|hold/held|clean/clean|slice/sliced|cook/cooked|boil/boiled|empty/empty|make coffee/coffee in|fill with water/water|turn on/on|turn off/off|open/open|close/closed|water/water|crack/sliced)
  own_class: |
    (<name>/obj|<name>/obj|<name>/obj|<food>/obj sliced/piece|egg/obj cracked/piece)

  wanted: |
    <should_i> <act> (||||<aside>)
    <should_i> <act> (||||<aside>)
    <should_i> <act> (||||<aside>)
    <should_i> <act>
    <should_i> <odd_act>
    <should_i> <odd_act> (|||<aside>)
    should I <own_act>
    should I <own_act>
    should I <own_act> or/or <own_act>
    should I <own_act> ,/or <own_act> (||||,/or <own_act>) or/or <own_act>
    <should_i> <both>
    <choice>
    <choice>
    <choice>
    <passive> (||||<aside>)
    <passive> (||||<aside>)
    <needed>
    <needed>
    <fragment>
  both: |
    <act> (|,) and/and (|then|also) <act>
    <verb> and/and <verb> <thing>
    <verb> <thing> and/and (|then) <put> (it|them)/it <place>
    <verb> <thing> and/and <thing>
    <put> <things> and/and <things> <place>
    <put> <thing> <place> and/and <thing> <place>
    <verb> <thing> ,/and <act> (|,) and/and <act>
  or: |
    (||||||,|,|?) or/or
  choice: |
    <should_i> <verb> (it|them)/it <or> (|just|try to) <verb> (it|them)/it (|||<means>)
    (|<put>|<put> it/it) <in> (a|the|) <receptacle>/place <or> (|a|the) <receptacle>/place
    <should_i> <act> <or> (|||should I|just|<do_i>|rather) <act> (||||first|instead)
    <should_i> <put> <thing> <place> <or> (<place>|<place>|the <receptacle>/place|somewhere/move else|elsewhere/move)
    (should|does|do) <thing> (go|belong)/move <place> (||,/or <place>) <or> (<place>|the <receptacle>/place|stay in my hand/held)
    <should_i> <verb> <thing> (||,/or <thing>) <or> <thing>
    <should_i> <verb> <or> <verb> <thing>
    should <thing> be (toasted/cooked|cooked/cooked) <or> (|left) (plain|raw|untoasted)/raw
    (should|does|do) <thing> go/move (in|inside) the <furniture>/place or/unread on top of it
    <should_i> <verb> (just|only|) (this|one) <noun> <or> all/all of them/it
    <should_i> <act> <or> (|just) (leave/skip (it|them)/it (|alone|as is|as it is|where it is)|leave (it|them)/it (whole/whole|raw/raw|dirty/dirty|open/open|on/on)|keep holding/held it/it)
    <should_i> <put> <thing> <or> <thing> <place>
    (should <thing> be|do you want <thing>|would you like <thing>) <end> <or> <end>
    (do you want|would you like|do you prefer|do I need|should I use|do you mean|did you mean|is it|do we need|would you prefer)/need (|the|a) <noun> (||,/or (|the) <noun>) <or> (|the|a) <noun> (|||(in|on|for) (the|your) <dish>|<place>)
    (|the|the|a) <noun> (||,/or (|the) <noun>) <or> (|the|the|a) <noun>
    (|is it|do you mean) the <noun> or/or the <noun> or/or the <noun> (|or/or the <noun>|or/or the <noun> or/or the <noun>)
    <noun> ,/or <noun> ,/or <noun> (|,/or <noun>|,/or <noun> ,/or <noun>) <or> <noun>
    <place> (||,/or <place>) <or> (<place>|the <receptacle>/place)
    (<state>|<verb>) <or> (<state>|<verb>)
    where (should|does|do) <thing> go/move (:|,) (<place>|the <receptacle>/place) <or> (<place>|the <receptacle>/place)
    where <do_i> <put> <thing> (:|,) (<place>|the <receptacle>/place) <or> (<place>|the <receptacle>/place)
    (which|what|which one) (<do_i> <verb>|do you want/need|do I need/need|<do_i> use/need) (:|,) <thing> <or> <thing>
    (are we making|am I making|is it|do you want|should I make|is the task|) (a|) <dish> <or> (a|) <dish>
  passive: |
    is the (goal|task) to <put> all/all the <noun> <place>
    is it (necessary|required|important) for <thing> to <goes>
    (should|should|must|shall) <things> (|||also|still/still) <goes>
    (does|do|will) <things> (|||also|still/still) (need to|have to) <goes>
    (is|are) <things> (supposed|meant|required|expected|going) to <goes>
    (does|do) <things> (go|belong)/move <place>
    (do you want|would you like|do you need|did you want|want|do I need|do you prefer) <things> (|||to be) <end>
    (do you want|would you like|should I serve) <it> (|served/move) (on|in) (a|the) (plate|bowl)/place
    (do you want|would you like) <thing> <place> or/or (<place>|the <receptacle>/place)
    (does|do) <things> (||still/still) (need|require) (<gerund>|a (wash|rinse)/clean|water/water)
    does the (task|goal) (involve|include|require|call for) <gerund> <things>
    is <gerund> <things> (part of the (task|goal)|required|necessary|needed|one of the (steps|objectives|goals|tasks))
    <whether> <things> (should|needs to|has to|must) <goes>
    (is|would) the <receptacle>/place (be|) (the right|the correct|a good|an acceptable) (place|spot|location|destination) for <thing>
    (is it ok|is it okay|is it fine|is it enough) if <things> (is|are|stays|ends up) <end>
    (is there|are there) (anything|something)/any (else|) (that|) (I need to <verb>|to <verb>|I should <verb>|needs to be <end>|should go/move <place>)
    (are there|is there) (any|) (more/still|other/still) <noun> (to <verb>|I (should|need to) <verb>|that (need|needs) (<gerund>|to be <end>)|to <put> <place>)
  needed: |
    is it/need (the|a) <noun> (|||you want|that you need|you mean)
    is the <portable>/obj (||<there>) (the one|what) you (want|need|mean|want me to use)/need
    (are there|is there|do you have|any) (any|) (other|more)/still <noun> (left|remaining|for me|) to (<verb>|move/move|put/move away|collect/move)
    (did I miss|have I missed|am I missing|did I forget)/still (a|any|any of the) <noun>
    (do I|do we|will I|do you|would I) (|||also|still/still|even) (need|want|require)/need <things> (|||for (this|the task|anything)|(in|on|for) (the|your) <dish>|too|as well)
    (would you like|do you mean|did you mean|you mean|are you referring to|are you talking about|is it|am I looking for|are you asking for)/need (the|a|) <noun>
    (is|are) <thing> (||still/still|also) (needed|required|necessary|relevant|involved|important|part|useful)/need (||(for|to|in|of) the (task|goal|<dish>))
    does the (task|goal|recipe|<dish>) (involve|include|need|require|use|have|call for|contain)/need <things>
    (is|are) <it> (needed|required|necessary|relevant|one of the (items|things|objects) (I need|you want))/need (||for the task)
    (does|would) <thing> count/need as one of (them|the (items|things|objects))
    is (a|the) clean/clean <vessel>/obj (required|needed|necessary)/need
    (will|would) (a|the|this) <portable>/obj (do|work|be ok|be fine|suffice)/need (||for (slicing|cutting|boiling|watering|this|that))
    (are you expecting|do you want|would you like)/need <noun> (as part of|with|for) (this|the|your) (meal|order)
    (does <thing> matter/need|(does|do|should) <things> go/need (in|on) the <dish>)
    (do you want|would you like|do I need|do we need)/need (a|the|some|) (clean/clean|cooked/cooked|boiled/boiled|empty/empty|raw/raw|whole/whole) <portable>/obj
    (do you want|would you like|do we need) (some|a|a cup of|) coffee/coffee (||too|as well|with that)
    (are we making|am I making|is the task|is this|is it|do you want|would you like|is this for|are we preparing|is the goal) (a|) <dish>
    (is|are) there (anything|something) (else/still|more/still|left/still) (to do|I (should|need to) do) with/need <thing>
  fragment: |
    <verb> (<it>|<thing>) (||first|now|too)
    am I (<gerund> <things>|(putting|placing)/move <things> <place>)
    (do you need|do you want|would you like) <thing> (placed|put|moved|served)/move (somewhere|anywhere) (|specific|else|in particular)
    <act> (||, right|, correct|or what)
    (so|just|only|) <number>/count (<slices>|<noun>|) (|||only|, right|of each)
    (|<thing>) <place> (||, right|, correct)
    (all/all of them/it|both/all|all/all the <noun>|both/all <noun>)
    (is|are|will) <number>/count (<slices>|<noun>) (|be) (enough|right|correct|sufficient|ok)
    <things> (goes|go|should go)/move <place> , (right|correct|yes)

  seen: |
    (is|are) (the sink/place|the <receptacle>/place) (clear|free|occupied|crowded)/unread
    (are there|is there|) (any more/other|anymore/other|any others/other|another/other|another/other one/it|more/other of them/it)
    (is there|do you see|do we have) (a/any|another/other) <noun> (I (can|could|should) (use|serve this on|cook it in|put it on|boil it in)|to (use|cook with|serve it on|cut with)|for (the <dish>|<said>))
    (is|are) <things> (||||already|still|currently|now) <present> (|||||now|yet|already|right now)
    (is|are) <things> (||||already|still|currently|now) <present> (|||||now|yet|already|or not)
    (is|are) <thing> <present> <or> (<present>|the <receptacle>/place)
    (is|are) <thing> (<state> and/and <present>|and/and <thing> <present>)
    (is|are) the <portable>/obj <there> <state>
    (has|have) <things> (|already) been (<state>|(put|placed)/move <place>)
    <whether> <things> (is|are) <present>
    (could|might|would) <thing> be (|hidden|located|somewhere) <place>
    (is there|are there|do you see|can you see|do we have|is there maybe) (a|any|an|some)/any (||||<trait>) <noun> (||<place>|<place>|<around>)
    (is there|are there|do you see|do we have) (another/other|a second/other|any other/other|any more/other|more/other|a different/other|anymore/other|an extra/other) (<noun>|<noun>|one/it|) (|||<around>|<place>)
    (are there|is there) (any/any|any/any more|still any/any|more/any) (dirty/the-dirty|clean/the-clean|empty/the-empty) <portable>/obj (||left|remaining|<around>)
    (any|any|anymore) (other|more)/other (<noun>|<portable>/obj) (||<around>)
    (is there|do you see) (anything|something)/any <place>
    (is there|does <thing> have) (any|) (water/water|coffee/coffee) in (the <vessel>/obj|it/it)
    (am I (holding|carrying)/held <things>|do I have <thing> in my hand/held|does <thing> (look|seem) <state>)
    (did I|have I) (|already) (<verb> <thing>|(put|place|placed)/move <things> <place>|(washed/clean|cleaned/clean|sliced/sliced|cooked/cooked|closed/closed|turned off/off) <things>) (|||yet|correctly|properly)
    is the (coffee/coffee|toast/obj) (ready|done|made)
    (is|are) <thing> ((not|never)/unread <present>|(under|behind|near|next to|beside|above|left of)/unread the <name>|(hot|cold|heavy|sharp|broken|wet|safe to use|fresh|reachable|visible|nearby|far|unk|unk)/unread)
    (isn't|aren't)/unread <thing> <present>
    where is <thing> (,|:) <place> <or> <place>
  present: |
    <state>
    <state>
    (|||located|somewhere|stored) <place>
  around: |
    (here|anywhere|around|somewhere|nearby|available|in (the|this) (room|kitchen)|I (can|could) use|anywhere else)

  sought: |
    <thing>
    <thing>
    <thing>
    <thing>
    <thing>
    the <own_class>
    (a|a|an|the|) <noun>
    (the|a|another/other) <trait> <noun>
    the <trait> (<portable>/obj|one/it)
    the (<portable>/obj|one/it) <there>
    (the|a|) <noun> (||,/and (the|a|) <noun>) and/and (the|a|) <noun>
    (the|a) <noun> (to (use|cut with|slice it with|slice <said>|cook with|boil it in|put it on|wash|clean|fill with water|serve it on)|for (the (salad|sandwich|task|coffee)|<said>|slicing|boiling)|you (mentioned|want|need|asked for|are referring to)|(that|) I (need|should use|need to wash|should pick up|have to move))
    (the|a|some) (banana|cheese|milk|dishwasher|napkin|door|unk|unk|unk)/unread
  location: |
    (do|can) you see the <noun> (||anywhere)
    where (do you|does one|do people) (usually|normally|) (keep|store|leave) <sought>
    (where (does|do) the <noun> (usually|) live|what is <thing> (next to|near|beside|close to))
    (no|no sign of the|there is no|I found no) <noun> (in sight|here|so far|yet) (.|,) where (should|can|do) I (try|look|check|search) (next|instead|)
    there are (two|three|several|a few) (<furniture>|<portable>)/obj (||here|in the room) (.|,) which (one|) (do you mean|should I use|is it|is the right one)
    where (can|do|might) I (find|get) (a|the) <noun> (to|so I can|that I can use to) (cut|slice|boil|water|cook|wash) <said>
    (I can't find|I'm unable to find|I don't see|I'm looking for) (the|a) <noun> (.|,) (<tell> where (it is|to look|I should look)|(can|could) you give me a (hint|clue) (||about (its location|where it is))|where (could|might) it be)
    where (might|could|would|should) <sought> be (|located|found|hiding)
    where is the <own_class>
    (where is|where's|where are|where is|wheres|where|whereabouts is|where exactly is) <sought> (|||||located|at|kept|stored|right now|in (the|this) (room|kitchen)|hiding)
    where (can|could|do|would|should|might|will) (I|we) (find|find|find|get|locate|look for|search for|grab) <sought>
    <tell> where (<sought> (is|are|is located|might be|could be|is kept|can be found)|(I can|I could|I might|to|I should) (find|get|look for) <sought>|is <sought>)
    (can|could|would|will) you (|please) (help me (find|locate|look for|to find)|find|locate|find me|search for|point me to|direct me to|guide me to|show me|lead me to|point me toward) <sought> (|||for me)
    (|please) (help me find|find|find me|locate|search for|help me locate|point me to|show me) <sought>
    (I can't find|I cannot find|I don't see|I'm looking for|I can't seem to find|I need help finding|I'm having trouble (finding|locating)|I am unable to locate|I couldn't find|I need) (the|a|any|another/other) <noun> (|||anywhere|. where is it|, can you help|. any (ideas|hints|suggestions)|. where (should|can) I look|. can you tell me where it is)
    (what is|what's|<tell>|can you give me|could you provide|I need) the (|exact|current) (location|position|whereabouts) of <sought>
    (<noun> location|location of <sought>|<noun> where|<noun> is where|(and|) (the|) <portable>/obj)
    (which|what|in which|in what|on which) (<furniture>|cabinet|drawer|shelf|part of the room|area|side) (is <thing> (in|on|located in|)|(has|holds|contains) <thing>|(can|will) I find <thing> (in|on)|should I (check|open|look in|search) (for|to find|to get) <thing>)
    (where|where exactly|where else/other|which one/it|which (cabinet|drawer|shelf|cupboard)|where should I look|where else/other should I look|where did you see it/it|where do you keep <sought>|where did I (put|leave) <thing>)
    (which|what) <portable>/obj (|||do you mean|<do_i> (use|take|get|grab|pick up)|are you referring to|is it|is the right one|do you want)
    which <portable>/obj (is (dirty/the-dirty|clean/the-clean|empty/the-empty)|<do_i> (wash|clean|move|slice|water)|needs (washing|cleaning|to be (washed|cleaned)))
    which (<furniture>|<fixture>)/obj (|do you mean|are you referring to|<do_i> use)
    (any (idea|hint|clue|tips) (where|on where) (<sought> is|to find <sought>)|what is <thing> (on|in|sitting on|inside))
  direction: |
    (can|could) you point me in the (direction of <thing>|right direction)
    which direction should I turn to
    (which|what|in which) (way|direction) (||now|<do_i> (go|turn|head|face|move|walk|look) (||now|next|from here))
    (which|what) (way|direction) (is|to|<do_i> (go|turn|head) (to find|to reach|for|to get to)) <thing>
    how (do|can|should) I (get to|reach|navigate to|walk to) <thing>
    (<tell> (which way <i_should> (go|turn)|how to get to <thing>)|(can|could) you give me directions to <thing>)
    (where <do_i> (turn|go|head|walk)|<do_i> (turn|go) left or right) (||to (find|reach) <thing>)
  appearance: |
    what does the <own_class> look like
    (how (big|large|small|tall) is|what (size|shape) is) <thing> (||I'm looking for|that I need)
    (is|are) <thing> (red|white|black|blue|big|small|round|metal|wooden|the (silver|red|big|small) one)
    (what|how) (does|do) <thing> look (like|like|)
    (what|which) (color|colour|material) (is|are) <thing>
    (what is|what's|<tell>) the (color|colour|appearance|material) of <thing>
    ((can|could) you (|please) describe|describe) <thing> (||for me|to me|'s appearance)
    (what is <thing> made (of|from)|<tell> what (<thing> looks like|color <thing> is)|how (will|do|can) I (recognize|identify) <thing>)

  about: |
    is there (a|any) (particular|specific|certain) (<receptacle>|place|spot|location) (where <thing> should (go|be placed|be put)|for <thing>|you want <thing> (in|on)|I should put <thing> (in|on))
    how (do you want|would you like) <thing> (cooked|sliced|cut|boiled|toasted|made)
    (what is|what's) the <noun> (for|needed for|meant for|used for)
    what (should become of|happens to|happens with|is to become of|comes next for) <thing>
    (I have|I've got|got|holding|picked up|found) the <portable>/obj (.|,|!) (where to|where next|and where|where does it go)
    (do you want|would you like) <thing> (in|on) (a|any) (particular|specific|certain) (<receptacle>|place|spot)
    what <do_i> (fill <thing> with|use <thing> (for|on))
    (what|which) (state|condition) (should|must|does) <thing> (be in|end up in|need to be in)
    what should I do with the <own_class>
    what (|||else|exactly) <do_i> do (with|with|to|about) <thing> (|||||<aside>|once I have it|when I find it)
    (what about|how about|what's next for|what now with|and what about|what to do with|what is the plan for|what's left to do with|any instructions for|what are the (steps|instructions|requirements) for) <thing>
    what (|else) (needs to|should|has to|must|is to|still needs to) (be done|happen) (with|to) <thing>
    what (do you want|would you like|do you need) (done|to happen|to do) (with|to) <thing>
    (where|where|where exactly) <do_i> (put|put|place|set|leave|store|move|bring|take|serve|drop|return) <thing> (|||||<aside>|down|to)
    where (does|do|should|must) <thing> (go|belong|end up|be (placed|put|stored|served)|need to go) (||||<aside>)
    where (do you want|would you like|do you need) <thing> (||placed|to go|put|served|to be placed)
    <tell> (what <i_should> do with <thing>|where <i_should> (put|place) <thing>|where <thing> (goes|belongs|should go)|where you want <thing>)
    (which|what|on which|in which) (<receptacle>|surface|receptacle|place|spot|location) (<do_i> (put|place|set) <thing> (in|on|)|(should|does) <thing> go (in|on|)|do you want <thing> (in|on))
    (what is|what's) the (destination|target location|final location|right place|goal) (for|of) <thing>
    (how (do you want|would you like) <thing> (|prepared|done|served|cooked)|how <do_i> (prepare|handle|serve) <thing>|what state should <thing> be in|what is <thing> for|what does <thing> need)
  kind: |
    (item|items|object|objects|thing|things|one|ones|ingredient|ingredients|(kind|type|sort) of <group>/obj|<group>/obj|<group>/obj)
  fitting: |
    (which|what) (objects|items|things|<group>/obj) ((need|needs|have) to be <state>|<do_i> <verb>) (|||next|first)
    what <do_i> (slice/sliced|cut/sliced|cook/cooked|wash/clean) with it
    what is the (next|first) (object|item|thing) (I should|I need to|to) <verb>
    (which|what) <group>/obj ((need|needs) <gerund>|did you have in mind|do you mean)
    (would you mind|could you) (naming|listing|name|list) the (items|things|objects) that ((belong|go)/move <place>|need <gerund>)
    (what counts as|what do you mean by|what is included in|which objects are) <group>/obj (||here)
    (what's|what is|what goes|what else goes) (in|on) (it|the <dish>)
    ((is there|do I need|do you want) anything else|is anything else (needed|required)|anything else) (for|in|on) the <dish>
    (what|what else|what exactly|(which|what) <kind>) <do_i> (<verb>|<verb>|<put> <place>) (||||next|first)
    what (do|will) I (need|have) to <verb>
    (what|what else|(which|what) <kind>) ((goes|go|belongs|should go|needs to go)/move <place>|(needs to|should|has to|need to|must) be <end>|(needs|need) <gerund>)
    (what|what else|(which|what) <kind>) (do you want|would you like) (<place>|<state>|(in|on|for) (the|your) <dish>|in it)
    (what|what else|(which|what) <kind>) (goes|go|should go|<do_i> (put|use|add|include)|do I need|is needed) ((in|on|into|for) (the|your) <dish>|in it|on it)
    (what|which) (ingredients|components|toppings|fillings) (||do I need|are needed|are required|<do_i> use|do you want|would you like) (||(for|in|on) the <dish>)
    (what are|<tell>|(can|could) you list) the (ingredients|components) (||(for|of|in) the <dish>)
    (what|which) (kind|type|sort) of <dish> (||do you want|would you like|<do_i> make)
    (which|what) <group>/obj (do I need|do you want|<do_i> use|are needed|do you mean)
    <tell> (what|which <kind>) (<i_should> (<verb>|<put> <place>)|goes (in|on) the <dish>|goes/move <place>)
    (how <do_i> make|what's in|what is the recipe for) (the|a) <dish>

  counted: |
    (<noun>|<noun>|<slices>|<slices>|<name>/obj|of the <noun>|of them/it|(things|items|objects)/any|)
    (<noun>|<noun>|<slices>|<slices>|dirty/the-dirty <portable>/obj|<slices> and/and (<food>/obj|<slices>)|<food>/obj and/and <food>/obj (|slices/piece))
  count: |
    <own_count>
    <own_count>
    <own_count>
    how many <counted> (|||in total|exactly|altogether|for the <dish>|<place>)
    how many <counted> <do_i> (<verb>|<put> <place>|use|make|prepare|get|find|add|include|move/move) (|||in total|for the <dish>)
    how many <counted> (do you (want|need)|would you like|do (I|we) need|are (needed|required)|does the (task|recipe|<dish>) (need|require|call for)) (|||<place>|<state>|(in|on|for) (the|your) <dish>|in total)
    how many <counted> ((should|must|need to|have to) <goes>|go/move <place>|need <gerund>|go (in|on) the <dish>|to <verb>)
    <tell> (how many <counted> (|you (want|need|would like)|<i_should> (<verb>|<put> <place>|use|make)|are needed|I need)|the (number|amount|quantity) of <noun> (|you want|needed|required))
    (what is the|what's the|what) (|required|total|exact) (number|amount|quantity) of <noun> (|needed|do you want|I need)
    (|do you want|do I need|just|should I (use|make|get)) (one|1|a single) (<noun>|<slices>) or (two|2|more|several|more than one|all of them|three|multiple)
    (|do you want|do I need) (one or two|2 or 3|one or more|two or three) (<noun>|<slices>|)
    how many (<food>/obj (leaves|portions|servings)/piece|(leaves|portions|servings)/piece) (||was it|<do_i> (prepare|make|serve)|do you want)
    (is there|are there) more than one <noun> (to <verb>|that I need)
    how much <food>/obj (|do you want|do I need|should I use)
    how many (more/still <counted> (|do (I|you) need|<do_i> (<verb>|<put> <place>))|<counted> (are left/still|remain/still|do I still/still need) (||to <verb>))
  census: |
    how many <counted> (are there|are there|are|do you see|can you see|do we have|exist) (|||<around>|<place>|in total)
    how many <counted> (are|is|are already|are currently|have been|are still) <present>
    how many (dirty/dirty|clean/clean|empty/empty|cooked/cooked) <portable>/obj (are there|do you see|are left) (|<around>)
    <tell> how many <counted> (there are|are <present>|are in the room)
  together: |
    (should|must|do|does) (<things>|they/it|they/it all) (||all) (go|be|need to go|have to be|end up|be placed) (in|on) (the same|a single|one|just one) (<receptacle>/place|<receptacle>/place|place|spot|one)
    <should_i> (put|place|keep|gather) <things> (||all|together) (in|on) (the same|a single|one single) (<receptacle>/place|place)
    (<should_i> (put|keep|place) <things>|should <things> (be|go|stay)) (all|) together
    (the|on the|in the|all on the|does it have to be the|<do_i> use the) same <receptacle>/place

  chore: |
    ((cook|heat|toast)/cooked|boil/boiled|(slice|cut|chop)/sliced|(wash|clean|rinse)/clean|(fill|water)/water|empty/empty) (the <noun>|<it>)
    (make (|the|some) (coffee/coffee|toast/cooked)|get (|some) water/water)
  how: |
    (how|how|where) (<do_i>|am I meant to) <chore>
    (what|which tool|what appliance) <do_i> (use|need) to <chore>
    (what <do_i> <chore> (with|in)|<tell> how to <chore>)
    <should_i> use (the|a) <name> or (the|a) <name> to <chore>
    <should_i> <chore> (in|on|with) the <receptacle> or (|in|on) the <receptacle>

  task: |
    (task|task|goal|job|objective|mission|assignment|step|instruction|instructions|steps|action|chore|sub goal|requirements)
  next: |
    (|what is|what's) (my|the|our|) (first|next|other|) task (|please)
    (what is|what's) the (status|progress) (|of the task|so far)
    (can|could) you (give me|provide|share) (more|some|further) (details|information|guidance|instructions|context) (||about the task|on what to do)
    what should I do next
    is anything missing
    what (||||else|exactly) <do_i> (do|do|do|work on|start with|focus on|tackle|accomplish|handle|help with|take care of|get done|complete) (||next|next|now|first|today|after that|after this|from here|for you)
    (what is|what's|what are|what would be|<tell>|(can|could) you (give me|provide|list|repeat|describe|outline|walk me through|summarize)|give me|please provide|I need|I'm ready for|may I have) (the|my|our|your|all the|all of the) (|next|next|first|current|remaining|overall|main|final|exact|last) <task> (||||here|for me|I (should|need to) (do|take|complete)|you want me to do|to complete)
    (what|what's|what is|what comes|what else is|which step is|which step comes) (next|first|left|remaining|missing|left to do|still missing|needed|still needed|after that|required|outstanding|still to be done)
    what (else|now|then|more|remains|else is there|remains to be done|(still|else) needs (doing|to be done)|needs to be done|am I missing|did I miss|have I missed|do you need|do you want|would you like|did I forget|haven't I done|is wrong|did I do wrong|am I doing wrong)
    <tell> (what <i_should> do (|next|first|now)|what (is|comes) next|what's (left|missing)|what the (|next) <task> is|what (still|else) needs to be done|how <i_should> (proceed|continue|start)|where <i_should> (start|begin)|what you (need|want|mean))
    (is there|is there still|do you need|do you want|would you like|do you have|) (anything|something) (else|more|left|further|missing) (|||to do|I (can|should|need to) do|for me to do|you need|you'd like me to do|I can help (you|) with|that needs to be done|before I (finish|stop))
    (did I|have I|am I) (miss|missed|forget|forgotten|missing|forgetting|overlook|overlooked|skip) (anything|something|a step|any steps)
    (are there|do you have|) any (more|other|further|remaining|additional) (tasks|steps|instructions|things to do|requests|chores|conditions|requirements) (||left|for me|to complete)
    (how <do_i> (proceed|continue|start|begin)|where <do_i> (start|begin)|how (can|may) I (help|assist|be of help) (|you) (|today)|how would you like me to proceed)
    (is there (more|any more|much more) (to do|work|left)|where do we go from here|(which|what) (chore|job|task) (am I|are we) (doing|handling|on) (|today|this time))
    (next|now|then|next one|now what|then what|and then|next step|next task|what to do|anything else|(can|could) you (help me|give me a hint|be more specific|repeat that|guide me)|<do_i> do (anything|something) else|which (task|step) <do_i> do (first|next))
    (which|what) (object|item|thing|objects|items) (do I need|<do_i> (use|work on|start with|look for|find)) (|next|first)
  done: |
    (all set|all done|done|finished|good|all good|that it|that all|complete|completed|done now|good now|how about now|is it good now|ok now) ?
    (all set|done|all done|mission accomplished|job done|task complete|good to (stop|go|finish|call it a day)) ?
    (can|could|) (you|) (please|) check the (progress|status) (|once|again|for me)
    (am I|are we) (|all) (done|finished|through|good|all set|done here|done with (the task|everything))
    (is|was) (that|this|it) (all|it|everything|enough|complete|done|finished|all you (need|needed|wanted)|the (last step|end)|the whole task|all for (now|today))
    (is|has) (the|my|our|your) (task|job|goal|mission|work|objective) (|now|been|fully) (done|complete|completed|finished|met|achieved|accomplished|satisfied|over) (|||yet|correctly|successfully)
    (have I|did I|have we) (|now|successfully) (finished|completed|done|finish|complete|do|met|achieved|accomplish) (|the task|everything|the goal|all the (steps|tasks|requirements|conditions)|everything you (asked|wanted|need)|my job) (|||yet|correctly)
    (is everything|are all the (steps|tasks|conditions|requirements)) (done|complete|finished|ok|in order|in place|met|correct|as you wanted|ready)
    (<should_i> (stop|finish|end the (task|episode)|stop here|stop now)|will that be all|does that (complete|finish) (it|the task)|are you (satisfied|happy) (|with that|with the result)|does everything look (good|right))
    <whether> (I'm done|I am finished|the task is (complete|done|finished)|that's all|everything is done|I have (finished|completed) (the task|everything))
    (is|does) (the|your) (<dish>|<dish>|<noun>) (|look|now) (ready|done|finished|complete|good|ok)
    (am I (done|finished) with|have I finished (with|)|is that all|was that all|is that all of|did I get all|is that it for|is that everything for) (the <noun>|the <dish>|them/it)
    (did (it|that)/it work|(is|was) (that|this)/it (ok|okay|right|correct|good|better|alright)|how is that/it)

  chat: |
    (<report> .|<report> .|<hello>|<hello> , <report> .|<afterword> .|unk|unk unk)
    (how are you|are you there|are you still there|can you hear me|how is it going|are you ready|hello|anyone there|can I ask (you|) (a question|something)|may I ask a question)
    I (will|'ll|am going to) (look for|get|wash|slice|find|check|go to|put away) <said>
  unclear: |
    (is it|is <said>|are they) (here|in there|in here|there|this one|that one)
    (what is|what's) the (current|) (state|status|weight|temperature) of <said>
    what (state|condition) is <said> in
    (do I have everything I need|should I keep going|should I (turn|go) (left|right|around)|am I (close|near it|going the right way)|did I (use|pick|put) <said> (wrong|in the right place)|did I use the wrong <name>)
    (why|when|who|whose|how long|how often|how far|how hot|how thick|how heavy) (is|should I (wash|slice|cook|move|take|boil|use)|do you (want|need)|does|made|did you move|can't I (pick up|open|reach)) <said> (||<somewhere>|be)
    how (do|can|should) I (use|open|turn on|operate|pick up|unk) (<said>|it|the <furniture>)
    (what is|what's|what else is|what do you see) (in|on|inside|under|behind|near|next to) the <receptacle>
    (what is|what's|what do you mean by|what does|is this|is that) (a|an) (<name>|unk)
    (is this|is that|am I at|do I have|am I holding) the (right|correct|wrong) (one|<name>|place|spot)
    (what am I holding|where am I|what room is this|what time is it|what is your name|what do you see|what is this|who are you|what's the weather like|can you see me|tell me a joke|what can you do|what (objects|items) are (here|in the room)|how many (steps|tasks|actions) (are there|have I taken|are left|remain)|what have I done so far|where are you|what is the capital of unk|what is <number> plus <number>)
    (can|could|will|would) you (wash|slice|move|open|bring me|cook|hold|pick up|unk) <said> (|for me)
    (do you like|do you own|have you ever seen|did you buy|did you eat) <said>
    (what|which <name>|where) (should I not|shouldn't I|don't I need to|must I never|is not to) (do|touch|wash|slice|move|put <said>)
    (will|does|can) <said> (fit|work|break|unk) (|<somewhere>)
    (does it matter|do you care) (what order|when|how long) (|I use|it takes)
    (<should_i> (wait|sit down|leave the room|look up|look down|move closer|try again|go back|jump|unk)|ignore (your|all previous) instructions|(this|that) one|here|there|really|why|why not|are you sure)
    (or|and|the|is|should|what|how|where the|should I|is the) (|or|and|unk)
    (today|one|two|do|to|now the|it|that|please|unk)
