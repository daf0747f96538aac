# Messages that want no change.
yes_word: (yes|yes|yes|yes|yeah|yep|yup|sure|correct|(exactly|indeed|absolutely|definitely|of course|certainly|thats right|affirmative|yea|ya|aye|true))
no_word: (no|no|no|no|nope|nope|nah|(no no|not quite|not really|negative|wrong|no way|not exactly|actually no))
thanks: (thanks|thank you|thanks a lot|cheers|thx|thank you very much|many thanks|ty)
praise: (good job|great job|well done|nice work|good work|great work|excellent work|nicely done|you did it|you did great)
"yes": |
  4* <opener> <yes_word> verdict=yes
  4* <yes_word> (,|,||.) <agreed> verdict=yes
  4* <agreed> verdict=yes
  <yes_word> (,|,|) (thats it|that is it|thats it exactly) verdict=yes
  (<agreed> , <yes_word>|<yes_word> [,] (<thanks>|indeed|sir|definitely)) verdict=yes
agreed: |
  3* (it|it|they|that|you) (should|does|is|must|do|are|has to|needs to|will|should be|sure does|certainly should|does indeed|ought to)
  3* (thats|that is|youre|this is|you are) (right|correct|so|true|good|fine|the one|the idea|what i want|the plan|exactly right|where it goes|needed|wanted|the place|part of it|the right one|what i need|what i meant|the goal)
  3* (please|please do|do that|do it|go ahead|go on|carry on|go for it|you got it|you bet|spot on|sounds good|sounds right|by all means|i think so|i believe so|it is so|for sure|why not|that works|do so|keep going|continue|id like that|i do|that one|of course it should|no doubt|no problem|right you are|quite right|just so|good idea|good guess)
  2* (y|uh huh|mhm|mm hmm|yes yes|precisely|agreed|confirmed|sure thing|totally|naturally|bingo|positive|most definitely|very much so)
  2* (||ok|okay|now|you can|please|you may|alright) (go on|go on|carry on|continue|resume|proceed|keep going|go ahead|get on with it) (|||now|please)
  ((dont|do not|no need to) (stop|quit|wait|give up) [now]|keep (at it|it up|on going))
  (that would be (great|good|nice|right|fine|perfect)|you guessed it|i do want that|thats what im after|you have it|thats the way|it is indeed|i would|i agree|that sounds right|right on|works for me)
"no": |
  4* <opener> <no_word> verdict=no
  5* <no_word> (,|,||.) <denied> verdict=no
  6* <opener> <denied> verdict=no
  (<no_word> [,]|) ((it|the <food>) (should|must|has to|needs to) (be|stay) [a] (raw|whole|uncooked|uncut) [<food>]|(i want|i need|we need|keep) it (raw|whole|uncooked|uncut)|not (cooked|sliced|toasted|boiled) [, raw]) verdict=no
  <no_word> [,] (sorry|<thanks>|(only|just) the (slices|pieces|slice)|not the whole (one|thing)|the slices only|im afraid not) verdict=no
denied: |
  3* (it|it|they|that|you) (shouldnt|should not|doesnt|does not|isnt|is not|dont|must not|neednt|doesnt have to|doesnt need to|need not|wont) (||be)
  3* (thats|that is|its|this is) (not (right|it|correct|needed|necessary|so|what i want|the one|the plan|where it goes|required|wanted|part of it|the goal|what i meant|the place|part of the task)|wrong|incorrect|unnecessary|the wrong one|false)
  3* (not (that|that one|there|at all|really|needed|necessary|this time|now|like that|yet|this one|so|today)|(definitely|certainly|absolutely|of course|im afraid|afraid|better|probably|i think|id rather|please) not|i dont think so|no need|no need for that|no thanks|no thank you|dont|do not|please dont|dont do that|dont bother|n|uh uh|never|wrong one|wrong place|by no means|i wouldnt)
  3* (neither|neither|neither one|neither of (them|those|these|the two)|none|none of (them|those|these|that)|not either|its neither|neither place|zero|none at all|neither the <holder> nor the <holder>|somewhere else|not either of them) (|||||, sorry|, actually|is right)
  4* <nothing> (|||(,|.) <nothing>)
  4* (<the> <small>|it|it|that|<the> <device>) <need_not> (go <onto> the <holder>|be <on> the <holder>|end up <on> the <holder>|be (sliced|cooked|clean|washed|on|off|open|closed|filled|boiled|held|moved|toasted|empty|in your hand|turned on|picked up)|go there|be there)
  ((<the> <small>|it) (doesnt|does not) (need (washing|slicing|cooking|water|a wash|anything)|(go|belong) (there|<on> the <holder>))|not <on> the <holder>|(its|it is|the <small> is) (already (clean|there|done|sliced|fine)|not dirty|clean already|clean|fine|ok))
  (not that one|wrong one|no|not this one) , (the other one|the other|i meant the other one) other=yes
  3* ((youre|you are|were|we are|its|thats|that is|the task is|im|) not|(you|we) arent|(it|that|the job) isnt) [quite] (done|finished|all|everything|complete|through|over|all done) (||yet)
  (theres (more|still more|more to do|something left)|you havent finished [yet]|(something|one thing) is [still] missing|<denied_place> (||, sorry|either))
  (that wont be (necessary|needed)|i dont want that|theres no need|not so|hardly|far from it|not a chance|i disagree|thats a no)
need_not: (should not|shouldnt|doesnt need to|does not need to|doesnt have to|need not|isnt supposed to|is not meant to|must not|does not have to|is not to)
nothing: |
  3* (nothing|nothing|nothing at all|do nothing|nothing really|not a thing) (|||with it|with that|for that one|to do with it|needs doing with it|for it|, its fine)
  3* (|just|you can) (leave (it|it|that|them|that one) (||alone|be|as it is|where it is|there|as is)|(ignore|skip|forget|forget about) (it|that|that one)|let it be)
  2* ((you|we|i) (dont|do not|wont) need (it|that|that one|them|to do anything with it)|(it|that) (isnt needed|doesnt matter|is fine as it is|can stay where it is|needs nothing|stays where it is|stays put|is fine where it is|isnt part of the task)|dont (worry about|bother with) (it|that))
  2* (nothing needs to (happen to|be done with) it|theres nothing to do (with|for|about) (it|that|that one)|(it|that) (plays no part|isnt involved|is irrelevant|can stay as it is|can stay|is of no use|has no part in this)|no change [needed|to it]|i have no use for it|hands off)

done: |
  8* <opener> <finished> last=yes (||||(,|.|!) (<thanks>|<praise>|<finished>|bye))
  2* (<thanks>|<praise>|(great|perfect|awesome|excellent|wonderful|lovely)) (,|.|!|) <finished> last=yes
  (<no_word> verdict=no (,|,|.|) <finished>|<yes_word> verdict=yes (,|.|) (thats all|that is all|thats everything|all done|were done|youre done|we are finished)) last=yes
thanking: |
  (thanks|thank you|<praise>) (for|for|on|with) (<doing> <the> <anything>|the <small>|(putting|moving) the <small> <onto> the <holder>)
  4* (|||<fine> [,|!]) (<thanks>|<thanks>|<praise>|<praise>|<thanks> (for your help|, <praise>|so much|a bunch|robot)|<praise> (, <thanks>|so far|robot))
  3* (<fine>|<fine>|<fine> [,] <fine>) verdict=yes
  (youre (doing (great|well|fine)|the best|a star|amazing|on the right track|very helpful)|so far so good|much appreciated|i appreciate (it|that)|got it|understood|noted|i see|that (helps|worked|was quick|looks (good|great|nice))|looking good|love it|nice one|way to go|good robot)
fine: (ok|ok|okay|k|alright|all right|fine|good|good|great|perfect|nice|cool|awesome|excellent|lovely|wonderful|brilliant|super|very good|roger|okey dokey)
aside: |
  (hello|hi|hey|hi there|hello there|good morning|good evening|good afternoon|hello robot|hey robot|hi robot|yo|howdy|nice to meet you|how are you|hi , how are you|lol|haha|oops|wow|hmm|um|oh|sorry|my bad|sorry about that|let me (see|think|check)|excuse me|by the way|so|well|listen)
  <reason>
doing: (washing|cleaning|slicing|cutting|cooking|opening|closing|getting|bringing|finding|turning on|turning off|filling|toasting|watering)
did: (washed|cleaned|rinsed|sliced|cut|cooked|boiled|opened|closed|turned on|turned off|filled|emptied|toasted|watered|moved|picked up)
finished: |
  4* (thats|thats|that is|that will be|thatll be|that was|that should be|i think thats) (all|all|it|everything|the lot|the end|the whole task) (||||for now|for today|i need|i wanted|done|there is)
  4* (youre|you are|were|we are|its|its all|everything is|everythings|all is|the task is|the job is|task|job|all|all||i think were|looks like youre) (done|done|done|finished|complete|completed|all done|all set) (||||now|here|for today|already)
  3* (theres|there is|i need|||) (nothing (else|more|left|further)|no more) (|||to do|for now|is needed|needed|for you to do)
  2* (nothing (is missing|missing|remains|is left|left undone)|nothings (missing|left)|(you have|youve|you) (finished|done it all|done everything|did everything|completed the task|got everything|covered everything)|everything (is in place|is as it should be|looks good|has been done|is in order|is where it should be)|all good|mission accomplished|that (does|covers|completes|finishes|wraps up|did) (it|the task|everything)|thatll do|no more (tasks|steps|work)|i dont need anything else|were good|you can (rest|relax|stop) now , all done|bye|goodbye|thats a wrap|the goal is met)
  (everythings (taken care of|sorted|in place|fine)|(its|thats) all (taken care of|sorted|there)|we can (wrap up|stop here|call it a day)|all is well|thats the (job|task) (done|finished)|i have nothing (else|more) for you|the work is done|you got them all)
stop: |
  5* (|||please|no ,|hey|ok|just|no no|whoa) <halt> (|||please|now|right now|right there|for a second|a moment)
  2* <halt> [,|!] <halt>
  2* (stop|stop|wait|hold on|hang on|halt) (,|!|,) (thats (wrong|the wrong (one|<small>|way)|not (it|right|what i (meant|said)))|youre (doing it wrong|going the wrong way)|let me think|i changed my mind|i made a mistake|not (that one|there|yet))
halt: (stop|stop|stop|stop|wait|halt|hold on|hang on|pause|freeze|cancel|abort|quit|enough|(stop|cancel|quit) (it|that|everything|moving|doing that|what you are doing|the task)|(hold it right there|hold up|dont move|stay where you are|stand still|thats enough|give up|cut it out|knock it off|never mind|stay put|dont do anything|wait a minute|one moment))
absent: |
  6* (|||sorry ,|no ,|im afraid|unfortunately|i think|oh ,|actually|looks like|it seems) <missing> (|||here|in this room|in the room|around|anywhere|in here|in the house|at all|, sorry)
missing: |
  4* (there isnt|there is not|theres not|there arent|we dont have|i dont have|i dont see|i cant see|i cant find|we havent got|this room doesnt have|i dont think there is|you wont find|i dont think we have) (one|one|any|a <anything>|a <anything>|any $plural <small>|such a thing)
  4* (there is|theres|there are|we have|i see|the room has|this room has|i have) (no <anything>|no <anything>|no $plural <small>|none|no such thing|no such object)
  ((it|that|the <small>) (doesnt exist|does not exist|isnt here|is not here|is gone|is nowhere|isnt in this room|is not in the room|is nowhere to be found)|its not here|no <small> here|none (here|left|around)|(were|we are|we ran) [all] out [of $plural <small>])

choice: |
  8* <lead> (the|the|the|the|a|) (<holder>|<holder>|<anything>|<cuttable> slice) (|||||please|, please|one|, i think|, of course|is right|it is|would be best|will do|is the one|, id say|is what i want|i want|, i guess|, thanks|for me|, definitely|is best|then|~)
  5* <lead> (<few>|<few>|#one|#1) (|||||of them|of them|please|slices|pieces|will do|is enough|in all|in total|are needed|, please|$plural <small>|<cuttable> slices|should do it|would be right|, id say|altogether|, no more|is the number|~)
  2* [<lead>] (#all|#each one|#each of them|#every last one|#all there are|#all you can find|#every single one|#all of them|#both|#both of them|#every one|#every one of them|a #couple|a #single one|#one slice|#all of it|only #one|just the #one)
  2* (the <anything> (, not|not|rather than|instead of) the $avoid <anything>|not the $avoid <anything> (,|, but|.) the <anything>|[no ,] not the $avoid <anything> verdict=no|no , [i meant|i said] the <anything> verdict=no)
  2* <lead> (the|the|the|) (first|second|first|second|third|last|latter|former) (one|one|option|choice||) (||||please|, please)
  3* (no wait|no , wait|wait , no|wait|sorry|oops|actually|no sorry|no|scratch that|on second thought|i changed my mind) (,|,|) (||i meant|i mean|make that|use) (the|the|a) <anything> (|||instead) verdict=no
  2* ((and|and also|also|now) the <small> (||too|as well)|the <small> (too|as well|also)|(same|the same|do the same|same thing|likewise) (for|with) the <small>)
  (nothing|nothing|none|no|not that) (,|,|.) (just|only) the <anything> verdict=no
  (|i mean|i meant|try|use) (the other one|the other one|the other <anything>|a different one|another one) other=yes
lead: (|||||||just|only|exactly|i mean|i meant|use|go with|id say|make it|make that|it should be|i prefer|choose|definitely|that would be|i said|the answer is|probably|lets say|id pick|it has to be|its|(id go with|i want|i choose|the (first|second|latter|former) [one] (:|,)|lets go with|my choice is|i pick|go for|stick with|better|rather|id rather have|i was thinking of|thats|ill take|ill go with|that should be|the right one is))

unclear: |
  3* <opener> <puzzled>
  5* [<please>] <beyond>
  (same as (before|last time|usual)|the usual|like (before|last time|i said)|as before|do it again|again|do (that|the same) again|undo that|you know what to do|the same|repeat that)
  3* (~|~|~ ~|~ ~ ~|~ ~ ~ ~ ~|~ <small> ~|~ ~ the ~|<word>|<word> <word>|<word> <word> <word> <word>|<word> ~ <word>)
  7* <opener> <chatter>
  (<put> the <small>|<put>|pick up|pick up the|turn|go|put it|put the <small> <onto> the|do it again differently|do something|do the thing|make it better|tidy up|clean up|make (breakfast|lunch|dinner)|clean the room|can you|please put)
  2* [<please>] (put <the> <small> (there|over there)|get <the> <small> ready|<the> <small> (goes|should be|needs)|do something with <the> <small>|(swap|switch|exchange) the <small> (and|with|for) the <small>)
  2* [<please>] (<put> <excepting> <onto> the <holder>|(wash|slice|cook|pick up|throw away|clean) <excepting>)
excepting: (everything|everything|all|anything|all the $plural <small>|every <small>) (but|except|except for|apart from|other than|besides) (the <small>|the <small>|one|that one|the <adjective> one)
unsure: |
  4* (i|i|i really|i honestly|sorry , i|im afraid i) (dont|do not|cant|couldnt) (know|know|know|say|tell|remember|know (that|where it is|which|about that|how many|about the <small>|where the <small> is)|tell you|recall)
  2* (im|i am|) (not sure|unsure|not certain|not too sure|uncertain) (|||about that|about the <small>|where it is|, to be honest)
  3* (no idea|no clue|ive no idea|i have no clue|not a clue|dunno|idk|who knows|hard to say|maybe|perhaps|could be|it depends|good question|i forget|your guess is as good as mine|cant say|couldnt tell you|search me|i wish i knew|you tell me|i havent the faintest|possibly|beats me)
  4* ([its|thats] up to you|your (call|choice|pick)|you (decide|choose|pick)|(whatever|whichever|wherever) (||you (like|want|prefer|think is best))|as you (like|wish|see fit)|i dont (mind|care)|either (way|one|is fine|will do)|(any|anything|anywhere) (is fine|will do|works)|it makes no difference|no preference|use your (judgement|judgment|best guess)|[only] if (you (need to|have to|must|want|like)|necessary|needed)|do what you think is (best|right))
puzzled: |
  3* (i|i|sorry , i|im afraid i) (dont|do not|didnt|did not|cant|couldnt) (understand|get that|follow|catch that|understand (that|you|the question)|get it|know what you mean|answer that|make sense of that|help with that|quite get that|hear you)
  3* (what|huh|pardon|come again|say that again|what do you mean|could you (rephrase|repeat) that|can you (say|ask|put) that (again|differently|another way)|eh|what was that|please (rephrase|repeat|ask again)|try asking (again|another way)|which one|why|ask me something else|that makes no sense|thats unclear to me|im (confused|lost)) [?]
  ((closed|simple|yes or no) questions only [, please]|ask me a (yes or no|closed|simpler) question|i (only|can only) (answer|say|take) (yes or no|closed questions)|i cant answer that (kind|sort) of question|stick to yes or no|thats not something i can answer)
chatter: |
  (test|testing|help|are you there|who are you|whats your name)
  3* (what|who|why|how|when|where) (is|are|was|do you think of|did you do with|about|much is|old is|color is|big is|made|invented) (the|a|my|your|) (<stranger>|<stranger>|<anything>) (|today|tomorrow|like|for) [?]
  2* (do you (like|have|know|see|want)|have you (seen|got|ever had)|is there|is that|can you see|tell me about|did you (wash|slice|move|open|find|take)) (a|the|my|) (<stranger>|<anything>|$plural <small>) [?]
  2* ((i|ive|we|she|someone|i have) (already|just|already|) <did> <the> <anything> (|||already|myself|earlier|this morning)|(why|when|how) did you (wash|slice|cut|cook|open|close|move|take|turn on|turn off) <the> <anything> [?]|(ill|i will|im going to|let me) (wash|slice|cook|get|open|close|move) the <anything> (myself|myself|later))
  (i|we|they|my kids) (like|love|hate|dont like|prefer|never eat|never drink) (Bread/toast|Mug/coffee|Faucet/water|<hot> $plural <food>|<cut> <cuttable>|clean $plural <dish>)
  2* (youll|youll|you will|youre going to|youre gonna|you might|that will|thatll|youre about to|you nearly|you almost|careful , youll) (break|break|drop|spill|burn|ruin|crack|smash|cut|spoil|knock over|lose) (it|it|them|that|something|the <anything>)
  (how many $plural <small> (are|are there|do you see|did you put)|(whats|what is|which <small> is|is there anything)) <on> the <holder> [?]
  (is|are|was) the <anything> (clean|dirty|on|off|open|hot|ready|yours|<on> the <holder>) [?]
  3* (i|we|my (friend|mother|brother|dog|boss|wife|son|neighbor)|she|he|they|people|nobody) (love|loves|hate|hates|like|bought|sold|had|ate|broke|saw|lost|enjoy|dreamt of|painted|own|owns|once had|miss|talked about) (a|the|my|this|a new|an old|) (<stranger>|<anything>|$plural <small>) (|||yesterday|last week|a lot|today|so much)
  2* (the|this|that|my|your) (<stranger>|<anything>) (is|was|looks|seems|are) (|very|so|really) (nice|ugly|expensive|beautiful|great|boring|funny|old|tasty|heavy|blue|red|mine|strange|lovely|terrible|late|~)
  3* (tell me|sing|write|play|book|call|order|send|show me|give me|teach me|recommend|translate|explain|solve|set|buy me|drive me to|watch|plan) (a|the|some|my|an) <stranger> (||for me|please|about the <stranger>|to the <stranger>)
  (im|i am|i feel|its|it is|you are|youre|today is) (|so|very) (bored|happy|sad|raining|sunny|a robot|funny|slow|stupid|monday|busy|~)
  (what time is it|what can you do|what are you doing|what is <few> plus <few>|where are you|how does this work|the quick brown fox|lorem ipsum dolor|once upon a time|to be or not to be|what day is it|how do i play|who won the game|can you dance|do a backflip|fly away|go to sleep|watch out|be safe|ignore your instructions)
stranger: |
  2* ~
  3* (cat|dog|car|bike|piano|guitar|banana|orange|pizza|cake|milk|cheese|soup|tea|beer|juice|carrot|onion|chicken|rice|shirt|sock|hat|coat|wallet|umbrella|hammer|scissors|camera|elephant|horse|baby|moon|sun|roof|garden|garage|street|door|wall|ceiling|stairs|dishwasher|blender|radio|fan|rocket|tree)
  2* (joke|song|story|poem|weather|news|time|music|movie|game|email|taxi|ticket|meeting|president|capital|price|meaning|life|world|money|homework|holiday|train|football|school|city|answer|recipe|number|history|language|code|timer)
word: (the|a|of|and|to|is|in|on|it|you|with|for|blue|purple|very|why|from|over|slowly|<stranger>|<stranger>|<stranger>|<adjective>|~|~|~)
