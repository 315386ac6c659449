# The clauses of a haggler's message that code understands. They are model-written and English.
#
# Each entry lists regular expressions, of which one must match a whole clause. <name> stands for another entry. A clause
# is in small letters and has no apostrophes. Each amount in it is a word: ASK, BID, NEW (between those two), HIGH, LOW,
# or ODD (it may have been misread). List only what can mean one thing. Whatever is left out costs a question, and no more.

any: [ASK|BID|NEW|HIGH|LOW]
number: [<any>|ODD]
price: [NEW|ASK]
i can: ["((i|we) )?(can|could|will|would)|id|ill|wed", "(im|i am|(id|i would) be) (willing|happy|able) to"]
i cant: ["((i|we) )?(cant|cannot|can not|couldnt|wont)"]
it is: [(that|it|this) is|thats|its]
lowest:
  - (((my|the) )?(lowest|best|final|last|minimum|bottom)( (price|offer|line|dollar))?|as low as)( (that )?<i can> (do|go|take|accept|offer))?
collect: ["(come( and)?( get it| pick it up)?|pick (it |them )?up|pay cash)( today| tonight| tomorrow| now| soon| (by )?yourself)?"]
condition: ["if you (can |could )?<collect>"]
first word: ["((ok|okay|alright|yes|yeah|sure|no|nah|for you) )?"]
last words: ["( (obo|firm|cash|even|for (it|this|you)|(a|per) month|<condition>))*"]
asking:
  - <i can>( only)? (do( it for)?|take|accept|offer( you| it for)?|counter( at| with)?|settle (for|on)|meet you at|like)
  - <i can>( only)? (go( for)?|(go|come)( down)? (to|as low as)|(drop|lower|reduce|bring) (it|the price)( down)? to)
  - <i can> ((sell|give) (it|them)( to you)?|let (it|them) go|part with it) (for|at)
  - <i cant> (go|take|do|accept|let it go for|sell it for)( any)? (below|under|(less|lower) than)
  - (how|what) (about|bout)|how do you feel about|make it|meet me at|lets (say|do|meet at)|<lowest>( is| would be)?
  - (would|could|can|will) you (be (willing|able) to )?(do|pay|go( up)?( to)?|come up to|meet me at)
  - (im |i am |we are )?(only )?(asking( for| only)?|selling it for|firm (at|on))|(i|<i can>) (want|need)( at least)?
  - (the |my )?(asking )?(price|offer) is( firm at)?

# A seller's clauses, by kind.
offer:
  - <first word>(<condition> )?<asking> <price><last words>
  - <first word><price> (works( for me)?|(is|would be) (<lowest>|(more )?fair|firm|the (asking )?price))<last words>
  - <first word>((would|does|how does) <price> (work|sound)( fair| good)?|is <price> (ok|okay))<last words>
amount: ["<first word>(only )?<price><last words>"]
hold:
  - ((the |my )?price is |im |i am |its )?(firm( on (the )?price)?|not negotiable|non-?negotiable)
  - <i cant> (go|come down)( any| much)? (lower|further)|<it is> <lowest>|(my )?final offer|lowest i can go
refusal:
  - (no|nope|nah)( thanks| thank you| way| can do| sorry)?
  - <first word>(<it is> |(BID|LOW|your offer) is )?((a (little |tad )?(bit |tad |little )?|way |much |far )?too low|not enough)( for me)?
  - <first word>(<it is> |(BID|LOW|your offer) is )?a (little|bit|tad) low
  - <first word><i cant> (go (that|so) low|(do|take|accept|go (down to|as low as)) (BID|LOW|that))
closing:
  - (its|it is|theyre) (all )?yours|(((you|we) (have|got)( yourself)?|youve got|its) a )?deal
  - (how does|does|would) that (sound|work)( for you)?|hows that( sound)?|what do you (think|say)
greeting:
  - "|there|(thanks|thank you)( for (your interest|asking|the offer))?|(im|i am) sorry"
  - good (morning|afternoon|evening)|how are you( doing)?( today| tonight)?
assent: ["(yes|yeah|yep|ok|okay|alright|sure|great|cool|of course)( it is| i am| i do| it does)?"]
question:
  - (are you )?interested( in (buying )?(it|(the|my|this)( [a-z]+){1,2}))?|(do you have )?any questions
  - (call|text)( me)?( at| on)? <number>-<number>-<number>|(when )?can you <collect>( by)?( at LOW(:<number>)?( [ap]m)?)?
extra: [plus LOW for delivery]
fact:
  - (yes )?(its|it is) available|(cash|pick ?up) only|<condition>|(im|i am) moving
  - (i paid|i bought it( brand)?( new)? for|it (was|costs?|retails for)|(its|it is) worth) (HIGH|ASK)( brand)?( new| for it)?

# The person's own.
own offer:
  - (<i can>( only)? (do|pay|offer|give|take it for|(go|come|stretch)( up)?( to)?|meet you at|move to)( you)? )<any>( cash| for it| today)*
  - ((would|could|can|will) you (take|accept|do|consider)|(how|what) about|lets (say|do|meet at)|make it) <any>( cash| for it| today)*
  - (i (offer|accept|propose)|im offering|my offer (is|stands at)|(okay )?deal at) <any>( cash| for it| today)*
own amount: ["(at )?<any>( cash| works| it is)?"]
opener: ["|ok|okay|deal|fine|alright"]

# These are left out of a clause before it is read.
filler:
  - \b(really|just|honestly|actually|probably|maybe|simply|still|unfortunately|though|absolute|very|please)\b
  - \b(then|i think)\b|^(well|hmm+|oh|hey|hi|hello|sorry)\b

# A clause that has only these words describes the item.
of the item:
  - <any>[ -]+(?!min\b)<measure>( long| wide| tall| high| deep| away)?|from (HIGH|LOW)|i (bought|used) it|(last|a) (year|month)
  - (good|great|nice|perfect|excellent|mint|amazing|fine)(?= \w)|(works|runs|rides|looks) (great|well|perfectly)
  - (smoke|pet)[ -]free( home)?|(few|couple( of)?) (times|years|months)|(no|not|never)(?= \w)
  - it|its|this|they|theyre|them|the|a|an|my|all|both|is|are|was|has|been|comes|with|in|on|of|as|at|from|to|or|only|any|some
  - few|little|bit|pretty|barely|hardly|lightly|gently|almost|like|brand|new|used|clean|old|original|box|condition|shape
  - quality|scratch(es)?|damage|dents|cracks|rips|tears?|stains|wear|issues|problems|accidents?|pets|kids|smoking|smoke
  - include[ds]|unlocked|working|warranty|recently|well(?= \w)|maintained|ago|about|around|tires|battery|paint|miles|mileage|size
  - utilities|parking|allowed|location|area|neighborhood|close|comfortable|sturdy|solid|wood|leather|beautiful|spacious
  - renovated|updated|nothing wrong|everything|always|stored|major|cosmetic|such|newly|fully|walking distance|within|near
denial: ['\b(no|not|never)\b']
# With these too, and no denial, it is small talk. None speaks of a price, of another buyer or of parting with the item.
small talk:
  - (are you|youre|you are) interested|(im|i am) (selling|asking)|is available|i dont smoke|ASK|<of the item>
  - i|im|ive|we|you|youre|your|me|us|our|that|thats|what|how|when|where|which|who|would|will|can|could|should|do|does|did
  - have|am|be|being|for|by|if|than|yes|sure|ok|okay|great|good|nice|fine|perfect|cool|awesome|fantastic|thanks?|hello|hi
  - sir|know|see|look|tell|ask|help|love|enjoy|ride|drive|live|works?|runs?|bought|purchased|own(ed)?|questions?|details
  - information|anything|much|many|lots?|long|big|small|large|one|two|three|four|couple|years?|months?|weeks?|days?|times?
  - today|tomorrow|tonight|morning|evening|next|last|first|ever|once|also|too|even|right|place|(bed|bath)?room|floor|garage
  - yard|building|property|lease|credit|schools?|shopping|stores|access|color|black|white|brown|case|screen|charger|seats?
  - set|features|appliances|amenities|dogs|cats|animals|allow|come|put|easy|decent|regular|minor|light|inside|since|ready
  - there|theres|bike|car|truck|phone|couch|sofa|table|desk|chair|apartment|house|unit|item|kitchen|washer|dryer|downtown
