# Whole messages.
message: |
  60* <instruction> kind=instruction
  7* <refusal> kind=instruction
  11* <opener> <where> <end> kind=place
  4* <yes> <end> kind=yes
  6* <no> <end> kind=no
  3* <done> <end> kind=done
  3* <thanking> <end> kind=thanks
  3* <opener> <unsure> (|||, sorry|(,|.) <unsure>) <end> kind=unknown
  <aside> <end> kind=aside
  2* <stop> <end> kind=stop
  2* <absent> <end> kind=absent
  5* <choice> <end> kind=choice
  10* $unread <unclear> <end>
end: (||||.|.|.|.|!)
opener: (||||||||||||<filler> [,]|<filler> [,|.])
filler: (ok|okay|now|so|well|hey|hi|hello|alright|um|hmm|oh|right|also|and|actually|great|good|thanks|(hey robot|robot|sorry|good job|perfect|thank you|lets see|listen|good morning|nice work|oops|wait))

instruction: |
  20* <opener> <request> <close>
  6* <opener> <request> <and> <clause> <close>
  <opener> <request> (,|<and>) <clause> <and> <clause> <close>
  2* (<yes_word> verdict=yes|<no_word> verdict=no) (,|,|.|:|) <request> <close>
  (<request> (.|,) <lies> <whereabouts>|<the> $goal <small> is <whereabouts> (.|,) (<to_place it>|<treat it>|<hold it> +held)) <end>
  (<reason> (,|, so|.) <request>|<request> (,|because|since) <reason>) <end>
  <only> <clause> <end> last=yes
  3* <ordered> <end>
  2* <opener> <pair> <end>
  before (that|you (go|leave|finish|stop)|anything else|i forget) [,] <plain> // (||and <plain>|, then <plain>) <end>
  2* <request> [,] (so|so that|before|or else|otherwise) <purpose> <end>
  2* (<request> <and> $unread <beyond> //|$unread [<please>] <beyond> // <and> <clause>) <end>
  2* [<please>] (<plain> $unread <proviso>|<plain> $unread <proviso>|<plain> $unread <proviso>|$unread <premise> , <plain>) // (|||||<and> <clause>) <end>
  (<state>|<state>|(on|turned on|switched on) +on|(off|turned off) +off|open +open|(closed|shut) +closed|in your hand +held) [please] <end>
clause: <change> //
plain: (<to_place <one_thing>>|<to_place <one_thing>>|<treat <one_thing>>|<hold <one_thing>> +held|(open +open|close +closed) the $goal <door>|<turn> (on +on|off +off) the $goal <switch>)
ordered: |
  3* (||well|we will|you can|we can) <plain> (later|later|afterwards|last|after|at the end|in a minute) $later // (,|, but|but|.) (first|first|for now|right now|now|before that|start by having to) [,] <plain>
  3* <plain> $later // ([,] but first|[,] but before that|[,] after you|[,] once you|[,] only after you) <plain>
  2* before you <plain> $later // [,] <plain>
  2* (<plain> // [,] before you <plain>|(after|once) you <plain> // , <plain>|first <plain> // (,|, and|and) (then|later|after that) <plain>)
  (<plain> $later // after <having>|<plain> // before <having>|before <having> $later // , <plain>|after <having> // , <plain>)
  3* <plain> $later // [,] (once|after|when|only after|as soon as) (you have|youve) <having_done>
  2* (once|after|when|as soon as) (you have|youve) <having_done> // [,] <plain>
having_done: (((washed|rinsed|cleaned) +clean|(sliced|cut|chopped) +sliced|(cooked|heated) +cooked|emptied +empty|(picked up|found|got) +held) <one_thing>|(put|placed|moved) <one_thing> <onto> <plain_spot>|(opened +open|(closed|shut) +closed) the $goal <door>|(turned|switched) (on +on|off +off) the $goal <switch>)
having: ((washing +clean|rinsing +clean|slicing +sliced|cutting +sliced|cooking +cooked|emptying +empty) <one_thing>|putting <one_thing> <onto> <plain_spot>|(opening +open|closing +closed) the $goal <door>)
# What no goal can say.
proviso: |
  3* [,] (if|only if|unless|until|as long as|provided|in case|as soon as|but only if|but not until|whenever) <circumstance>
  2* (for (<duration>|<duration>|a while)|in <duration>|after <duration>|tomorrow|tonight|at (noon|midnight)|every (hour|day|morning)|next week|when i (say so|tell you|get back|come home))
  2* (upside down|halfway|half way|on its side|face down|with (milk|juice|sugar|oil|wine|tea|soup|ice|butter|bleach|cheese|salt and vinegar)|with your (foot|feet|eyes closed)|in the (dishwasher|garden|garage|bedroom|other room|blender|washing machine|car)|in alphabetical order|by (size|color))
  [,] (except|except for|but not|apart from|other than|all but) (one|two|the <adjective> (one|ones)|the last one|mine)
  [,] or (<treat_words> it|put it <onto> the <holder>|the <small>) (||instead|if not)
duration: (two|three|five|ten|30|a few|a couple of) (minutes|seconds|hours)
premise: ((if|only if|unless|as soon as|in case) <circumstance>|in <duration>|tomorrow|when i (say so|tell you))
circumstance: |
  2* (it is|its|it isnt|it looks|the <anything> is|the <anything> isnt) (hot|cold|ripe|rotten|broken|full|empty|red|mine|wet|fresh|heavy|open|closed|on|off|<on> the <holder>)
  (it rains|i (say so|tell you|ask|come back|leave)|the <stranger> (is here|comes|rings|is ready)|there (is|isnt) (a|any) <small>|nobody is looking)
treat_words: (wash|slice|cook|throw away|empty)
beyond: |
  3* <other_verb> (<the> <anything>|<the> <anything>|<the> <anything>|it|<the> <stranger>)
  2* (<put> (the|a|my) <stranger> <onto> the <holder>|<put> the <small> <onto> the <stranger>|(pick up|get|grab|wash|slice|open|close|turn on|turn off|cook|bring me|make|make me|clean|fill|find) (the|a|my|some) <stranger>|<carry> the <stranger> to the (<holder>|<stranger>))
  (dance|sing a song|wave|go (outside|upstairs|to sleep|home)|leave the room|call me|take a (photo|break|shower|nap)|do the (laundry|rest|usual|same)|set the DiningTable/table|make the Bed/bed|lay the DiningTable/table|tidy up|clean the (room|kitchen|house)|make (breakfast|lunch|dinner)|flush the Toilet/toilet|take out the GarbageCan/trash|lock up|count to ten|say hello|tell me a joke|(clear|clear off|clear out|tidy|organize) the <holder>)
  ((fill|fill up) (the|a|some) Box/container [with water]|(fill the <vessel> with|pour me some|make some|add some) (milk|juice|tea|soup|beer|oil|sugar|ice)|(put|hide|slide) the <small> (under|underneath|beneath) the (Bed|Sofa|DiningTable|Chair|Pillow|Desk)|(turn|flip) the <small> (over|upside down|around)|(turn up|turn down|dim|mute) the (Television|DeskLamp|StoveBurner|volume|heat))
other_verb: (eat|drink|paint|fix|repair|buy|sell|juggle|kick|read|draw|describe|count|lick|burn|order|sit on|jump on|play with|smell|hug|charge|fold|peel|sharpen|admire|taste|call|wear|climb|steal|imagine|spell|flush|mop|sweep|vacuum|iron|dry|dust|stir|mash|grate|season|butter|blend|squeeze|shake|wrap|lock|unlock|plug in|weigh|measure|feed|freeze|defrost|label|hide|tear|unpack|push|rotate|sort|swap|replace the batteries in|take a picture of|write on|knock on|lie on|stand on)
reason: |
  2* (im|i am|were|we are) (hungry|thirsty|cold|tired|leaving|in a hurry|going to bed|starving|done with it|having guests)
  2* (its|it is|thats) (too (dark|bright|loud|noisy|hot|cold|messy)|getting (late|dark|cold)|in the way|gone (bad|off)|rotten|broken|a mess|dinner time|not needed any more) [in here]
  (i (spilled something|cant see|cant reach it|need it later|want to read|dont like it there|made a mess)|we have guests coming|someone could trip)
purpose: ((it|they|nothing) (doesnt|dont|wont|will|might|could) (get (lost|wet|cold|broken|dusty)|fall|spoil|go (bad|off)|break)|(i|we|the kids|my guests) (can|could|dont|wont) (find it|use it|see|sit down|eat|relax|work|forget|trip|remember to clean later|read))
request: |
  12* <clause>
  5* <please> <clause>
  3* <next> <clause>
  <clause> (please|, please|for me|for me please|now|next|too|as well|first|, thanks|, thank you|, will you ?|if you can|right now|at the end|in the end|when youre done|if needed|when you get a chance|by the end|instead|again|, ok ?|quickly|yet|, if you would|, would you ?|when you finish|for the task|right away|, if you dont mind|properly|, i think)
please: (please|please|please|can you|could you|would you|will you|can you please|could you please|pls|kindly|just|go|go and|(i want|i need|id like|i would like) you to|you (should|must|need to|have to|can|will need to|still need to|still have to|ought to)|we (need to|have to|should|must)|lets|(try to|go ahead and|be sure to|remember to|dont forget to|make sure to|make sure you|time to|its time to|would you mind|help me|do me a favor and|be so kind as to|how about you|why dont you|see if you can|id appreciate it if you could|youll want to|youll need to|you forgot to|it would help to|it remains to|be a dear and|do|youre to|youre meant to|you are supposed to|youd better|what you need to do is|id ask you to|feel free to|see that you|now go|gotta|need you to))
next: ((next|now|then|first|after that|for now|to start|also|today|in the end|at the end|by the end) [,]|today [,] (you will|we will|youll|you are going to|we are going to|you have to|we need to)|(the|your) (next|first) (step|thing|task|job) is [to|:]|(your task|the task|the goal|your job|the idea|the plan) is [to]|(one more thing|not yet|not quite|almost|still to do|still missing|whats missing|next up|you missed something|not done yet|theres more|you forgot something|one thing) (:|,|.)|(i think|i guess|i believe|looks like|it says))
and: (<then>|<then>|<then>|and|and|and|, and|,|, and also|, plus|, but|, while)
close: |
  10* (||.|.|.|!|?)
  2* (,|.|.|, and|and|;|. and) <thats_all> <end> last=yes
thats_all: |
  4* (thats|thats|that is|that will be|thatll be|that would be|that should be) (all|all|it|it|everything|the lot|all of it) (||||for now|for today|for that|for it|, thanks|i need|there is|for the <small>)
  (then|after that|and then|with that|once thats done|) (youre|you are|were|we are|youll be|its) (done|finished|all done|all set|through)
  (nothing (else|more|further) (||after that|is needed|to do|needed|besides)|no more [than that|after that]|(thats|that is|this is) the (last|final|only) (thing|step|one|bit)|theres nothing (else|more|beyond that)|thats the (whole|end) of it|just that|only that|that (finishes|completes|covers|does) it)
only: ((finally|lastly|last of all|to finish|last thing|one last thing|last step|only one thing left|only this is left|only one thing remains|just one last thing) (,|:|)|(the (last|only|final) (thing|step|task) [left]|all thats left|all that remains|all you need to do) is (to|:|))

refusal: |
  8* (|||<opener>|no ,|no|no no ,|wait ,|stop ,|please|no !) <dont> <deed> $not // verdict=no (||||.|!|!|please|yet|, please)
  4* <opener> <spare> // verdict=no <end>
  3* <request> (, but|but|and|.|,|. but) (<dont> <deed> $not|<spare>) // <end>
  2* (<dont> <deed> $not|<spare>) // (,|.|, just|;|, but|and) <clause> [instead] <end>
  3* (<hold <the> $goal <small>> +held|<treat <the> $goal <small>>|<to_place <the> $goal <small>>) // (, not|not|, but not|and not|instead of|rather than|, never) <the> $avoid <small> <end>
  ([no ,] not the $avoid <small> (,|.) <clause>|<put> <the> $goal <small> (, not|instead of|and not) the $avoid <small> [,] <onto> <spot>) <end>
  (<clause> without (using|touching|moving|opening) the $avoid <anything>|<to_place <load>> (, not|and not|instead of|rather than) [<on>] the <holder>) <end>
  [no ,] <dont> (<to_place <the> $goal <small>>|<treat <the> $goal <small>>) $forget (,|.|, just) (<to_place it>|<treat it>|<hold it> +held) [instead] <end>
dont: (dont|dont|dont|dont|do not|do not|never|please dont|(you shouldnt|you must not|you mustnt|no need to|theres no need to|you dont need to|you dont have to|i dont want you to|try not to|i didnt ask you to|i told you not to|better not|lets not|make sure you dont|be careful not to))
deed: |
  3* (touch|use|move|take|grab|pick up|get|bother with|worry about|go near|mess with|break|disturb|bring) <goal <anything>>
  3* <treat <goal <small>>>
  2* (<chop <goal <food>>>|<to_place <load>>|throw (away <goal <small>>|<goal <small>> away)|toast <crumb>|water the $goal HousePlant)
  2* ((open|close|shut) <doors>|<turn> (on|off) <goal <switch>>|<turn> <goal <switch>> (on|off))
spare: |
  3* leave <unwanted> (alone|alone|be|where it is|as it is|untouched|there|out of it)
  2* (forget|forget about|ignore|skip|avoid|never mind|stay away from|keep away from|hands off|keep your hands off|keep off|steer clear of|do nothing with) <unwanted>
  2* (you dont need|we dont need|i dont need|i dont want|no need for|you wont need|theres no need for|nothing to do with|nothing needs doing with|nothing for|nothing needs to (happen to|be done with)|theres nothing to do with|i have no use for) <unwanted>
  keep <unwanted> (out of|away from|off) the <holder>
  (leave|keep) <unwanted> (whole|uncut|raw|dirty|as is|in one piece)
  <unwanted> (isnt needed|is not needed|doesnt matter|is fine as it is|can stay where it is|is not part of it|is off limits|needs nothing|isnt part of the task|is fine where it is|can be left alone|isnt involved|plays no part|is irrelevant|is of no use|isnt required|has nothing to do with it|can stay put)
  <unwanted> (doesnt|does not|dont) (need|have) (to be (sliced|cut|washed|cooked|moved)|slicing|cutting|washing|cooking|moving)
  (stop|quit) (slicing|cutting|washing|moving|touching|opening|using|cooking) <unwanted>
unwanted: (the|the|the|that|my|any|a) $avoid (|||$plural) <anything> (||||||||(and|or) the $avoid <anything>)

where: |
  8* <lies> <whereabouts>
  5* <whereabouts>
  3* (||the) (<small>|<food>|<dish>) ((in|on|in|on|inside) [the] $container <holder> (|||<by>)|<by>)
  3* (look|check|try|search|have a look|try looking|you should look|have you looked|did you check|go look|maybe) (<whereabouts>|the $container <holder> [<by>|<side>])
  ((turn|go|look|head|move|turn to the|turn to your|keep going) (left side=left|right side=right)|turn (around|round|back) side=behind|(go|keep going|walk|move) (straight|forward|ahead|straight on) side=front) [(,|and|.) <lies> (<inside>|<by>)]
  (go|walk|head|come|move) (to|over to|towards|toward) the $near <anything> [<side>]
  (<yes_word> verdict=yes , <lies> <whereabouts>|<no_word> verdict=no , <lies> <whereabouts>|<lies> <whereabouts> , not <on> the <holder>|its not <on> the <holder> , its <whereabouts>|the $container <holder> [<side>] (has|holds) (it|one|the <small>))
  2* (||its|just|a bit|more|further|you need to (turn|go|look)|try|turn|go|look|now|to your|keep|take a) (left side=left|right side=right) (||||please|from here|of where you are|a little|and youll see it)
  ([you need to|you have to] turn (around|round|all the way round) side=behind|(forward|straight|keep straight) side=front|(back|backwards|go back) side=behind)
lies: |
  5* (its|its|it is|theyre|they are|thats|its over|its right|its just|its somewhere)
  5* (the|the|the|a|my|your) (<small>|<anything>|<cuttable> slice|$plural <small>) (is|is|is|are|s|is still|is located|is sitting|is lying|sits|lies|was|can be found|is kept|seems to be|appears to be|might be|is probably|looks to be|is usually)
  2* (theres|there is|there are|there should be|there might be|i see|i can see|i saw|you can find|youll find|you will find|youll see|i left|we keep|you should find|you should see) (it|one|one|some|them|a <small>|the <small>|another one)
  (i think its|i believe its|its probably|it might be|it may be|maybe its|it was|last i saw it was|the one you need is|the one you want is|the nearest one is|the <small> you need is|the other one is other=yes|i think the <small> is)
  2* ((one|one|another|another one|the last one|a <small>) (is still|is still|is|remains|is left|still lies|still sits)|(theres|there is) (still|also) (one|a <small>|another)|you (missed|left|forgot|overlooked) (one|a <small>))
  3* (<lead_in> <denied_place> (,|, its|but|, but|. its|, try|, look|, it is) <whereabouts>|(<lies>|) <whereabouts> (,|,|and|) not <elsewhere>)
  ((dont|do not) (go|turn|look) (left|right|back) , (go|turn|look)|[no ,|no no ,] (no|wrong way|other way|other side|the other side|i said|i meant) [,] [on your|to your]) (left side=left|right side=right)
  2* [its] (((on|to) (your|the)|) left side=left , not (|your|the|on your|to the) right|((on|to) (your|the)|) right side=right , not (|your|the|on your|to the) left|behind you side=behind , not (in front|ahead) [of you]|in front of you side=front , not behind [you])
lead_in: (||no ,|sorry ,|actually|oops ,)
denied_place: (not|not|its not|it isnt|it is not|the <small> isnt|the <small> is not) <elsewhere>
elsewhere: |
  3* ((to|on|) (your|the) (left|right)|left|right|behind you|in front of you|ahead|that way|there)
  2* (<on> the <holder>|<beside> the <anything>|the <holder>)
whereabouts: |
  4* <inside>
  4* <side>
  3* <by>
  3* (<inside> [,] <side>|<side> [,] <inside>)
  3* <inside> (||,|thats|which is) <by>
  2* (<inside> <side> [,] <by>|<side> [,] <inside> [,] <by>|<side> [,] <by>|<by> [,] <side>|<by> , <inside>|<inside> <by> [,] <side>)
  (in|on) (the|a) $container (Bowl|Plate|Pot|Pan|Box|Cup) <on> the $near <holder>
inside: (<on>|<on>|<on>|<on>|up in|down in|over on|hidden in|somewhere in) (the|the|the|the|the|a|that|) (||||<adjective>|(upper|lower|top|bottom)) $container <holder>
by: <beside> (the|the|the|the|a|) $near <anything>
side: |
  ((to|on|to|on|off to|over to|over on|just to|a bit to|further to) (your|your|the) left (||||side|hand side)|left of you|to the left of you|left side|left hand side|(your|the|) left) side=left
  ((to|on|to|on|off to|over to|over on|just to|a bit to|further to) (your|your|the) right (||||side|hand side)|right of you|to the right of you|right side|right hand side|(your|the) right) side=right
  (||right|just|directly) (in front of you|in front of you|in front|ahead|ahead of you|straight ahead|before you|up ahead|dead ahead|straight on|to your front|where youre facing) side=front
  (||right|just|directly) (behind you|behind you|behind you|behind|in back of you|at your back|to your rear|back there|back the way you came) side=behind
