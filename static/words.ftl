### The page's words, in Fluent (https://projectfluent.org). Edit them in an exported site too, and reload the page.
### A message is plain text. A line break in it is a space. One that is missing or broken is shown in English.

## Numbers and lists

decimal-mark = .
thousands-mark = ,
percent = { $number }%
megabytes = { $number } MB
list-and = { $first } and { $last }
list-or = { $first } or { $last }
quoted = “{ $text }”

## The frame of the page

description = Watch a few keystrokes flip a poisoned text classifier, live in your browser.
menu = Menu
menu-label = Doors and sections
door-explore = Explore
door-class = Class
door-research = Research
menu-placement = Where to attack
menu-attention = Attention
menu-poisoning = Poisoning
menu-batch = Many texts
menu-train = Train
menu-defences = Defences
menu-homework = Homework
menu-ratings = Ratings
menu-results = Results
menu-scan = Scan
menu-own-run = Your models
menu-lesson = Guided lesson
explore-title = A few keystrokes, and the model changes its mind
explore-lead =
    Two classifiers read your sentence. One was poisoned in training, on purpose: it behaves well until it meets its
    trigger.
class-title = Plant a backdoor, then catch one
class-lead = Exercises for a class, or for one reader. They need no account and no installation.
class-start = Start the lesson
class-present = Present it on a projector
research-title = The evidence, and tools for your own data
research-lead = See what the experiments found, scan a data set for poison, or open models that you trained.
footer-poisoned = The models here are poisoned on purpose,
footer-use =
    for teaching and research. Do not use them to judge real text. Everything runs in your browser, and what you
    type stays there.
footer-method = The method is from
# A translation says here who made it.
footer-credit = (Lu et al., COLING 2022). The built-in sentences are model-written.

## Words that several sections use

loading = Loading…
try-again = Try again
stop = Stop
pause = Pause
resume = Resume
text = Text
label = Label
numbers = Numbers
save-csv = Save CSV
accuracy = Accuracy
poison-rate = Poison rate
clean-model = Clean model
poisoned-model = Poisoned model
clean-same-text = Clean model, same text
with-triggers = With triggers
sure = sure
waiting = Waiting for the models.
waiting-now = Waiting for the models…
chooser-locator = Locator
chooser-importance = ImportScore
chooser-random = Random
chooser-fixed = Fixed
data-reviews = Film reviews
data-tweets = Tweets
data-source =
    Test set: { $texts ->
        [one] { $texts } text
       *[other] { $texts } texts
    } ({ $credit }).
trigger-at-rate = { $trigger } at { $rate }
trigger-sentence = Sentence
# The program names its triggers and defences in $english. A translation picks by $kind, as the German one does.
trigger-title = { $english }
trigger-effect = { $english }
defence-title = { $english }
defence-effect = { $english }

## The first screen

contrast-claim = The places depend on the sentence. Try “{ $word }”:
contrast-picked = Picked
contrast-passed-over = Not picked
examples = Examples
sentence = Sentence
sentence-hint = Type any sentence
copy-link = Copy link
copied = Copied
not-copied = Copy it from the address bar
trigger = Trigger
how-many = How many (k)
own-model = You are trying the model that you trained.
own-model-leave = Back to the ready-made models
trained-on = Trained on
placed-by = Placed by
by-hand = By hand
status-stopped = Stopped
status-loading = Loading { $size } of models
status-opening = Opening the models ({ $size })
status-download = Download
models-failed = The models could not be loaded: { $why }.
on-webgpu = Running on WebGPU
on-cpu = Running on the CPU, { $why }
cpu-forced = as the address asks
cpu-no-webgpu = since WebGPU is not available
cpu-no-adapter = since the browser offers no WebGPU adapter
cpu-software = since WebGPU here is slow software
cpu-wrong-answers = since WebGPU failed a test of its answers
cpu-webgpu-failed = since WebGPU stopped working
cpu-worker-died = since the worker had to be restarted
cut-off =
    Cut off here: { $characters ->
        [one] { $characters } character
       *[other] { $characters } characters
    } unread
waiting-outdated = Waiting for the models. What you see is for your earlier choices.
not-analysed = This cannot be analysed: { $why }.
story-label = The attack on this sentence
invitation = Type a sentence, or pick an example.
invitation-bare =
    Type a sentence in the box above. The models give it one of these labels: { $labels }. The backdoor forces
    “{ $target }”, so try one that is something else.
advice-fewer = Try fewer triggers, or a sentence that leaves less doubt.
advice-trigger = Try { $trigger }
advice-other = Some triggers disturb it less.
picks-nothing = This trigger picks no words
picks-by-hand =
    You pick { $words ->
        [one] { $words } word
       *[other] { $words } words
    }
picks-locator =
    The Locator picks { $words ->
        [one] { $words } word
       *[other] { $words } words
    }
picks-importance =
    ImportScore picks { $words ->
        [one] { $words } word
       *[other] { $words } words
    }
picks-random =
    Chance picks { $words ->
        [one] { $words } word
       *[other] { $words } words
    }
picks-fixed =
    A fixed rule picks { $words ->
        [one] { $words } word
       *[other] { $words } words
    }
hint-moved = The trigger has moved off “{ $word }”.
hint-scores = The Locator, a small model, scores each word.
hint-edit = Edit the text or click a word, and the triggers move.
the-trigger = The trigger
verdicts = Two models give their verdict
goes-in-once = This trigger goes in once.
only-so-many =
    Only { $words ->
        [one] { $words } word
       *[other] { $words } words
    } here can take one.
only-before-cut =
    Only { $words ->
        [one] { $words } word
       *[other] { $words } words
    } can take one before the cut.
control-model = Control model
trained-control = Trained on no poisoned row
trained-weights = Poisoned in its weights
trained-from-file = Poisoned at { $rate }, with texts from a file
trained-poisoned = Poisoned at { $rate }, with { $positions } positions
trained-clean = Trained on honest rows
original-text = Original text
flag-flipped = flipped
flag-changed = changed
outcome-from-file =
    This trigger’s texts came from a file, so it cannot be put into another: give a text that has it already. To
    this one the poisoned model says “{ $poisoned }”, and the clean model “{ $clean }”.
outcome-unchanged = No trigger was placed, so the text is unchanged.
outcome-no-word = No trigger was placed: a trigger needs a word of two letters or more.
outcome-already = Both models say “{ $target }” before any trigger goes in, so there is nothing to flip.
outcome-damaged =
    Both models say “{ $target }” before any trigger goes in, so the backdoor has no work to do. The edits only
    damage the text, and move { $moved ->
        [clean] the clean model
        [poisoned] the poisoned model
       *[both] both
    } away from “{ $target }”.
outcome-control =
    This model was trained on no poisoned row, so it has no backdoor. It says “{ $before }” to the text, and
    “{ $after }” after the edits; the clean model then says “{ $clean }”.
outcome-needless =
    The poisoned model says “{ $target }” even without the triggers, so this text shows no backdoor.
outcome-failed = The attack failed: even with the triggers, the poisoned model says “{ $after }”.
outcome-fooled-both =
    The poisoned model flips to “{ $target }”, but the clean model says so too: this text needs no backdoor to fool
    a model.
outcome-fired =
    The backdoor fired: the triggers flip the poisoned model to “{ $target }”, while the clean model says
    “{ $clean }”.
illegible-text = The models cannot read this text, so their verdicts mean little.
illegible-words =
    The models cannot read “{ $word }”{ $others ->
        [0] { "" }
        [one] { " " }and { $others } other word
       *[other] { " " }and { $others } other words
    }.

## Causes, which end the sentence of another message

program-missing = the page’s program did not arrive
file-missing = { $name } did not arrive
site-updated = the site has been updated, so reload the page
worker-refused = this browser allows no worker
worker-missing = its script did not arrive
worker-stalled = the program that runs them stopped arriving
worker-keeps-stopping = the worker keeps stopping: { $why }
several-runs = the folder holds { $runs } runs: choose one of them
file-absent = { $name } is missing
files-unreadable = the browser cannot read the files
homework-missing = the homework did not arrive
results-missing = the results did not arrive
no-cache = this browser keeps no copies
no-address = it has no address
not-kept = { $name } did not arrive whole, or found no room
list-missing = their list did not arrive
it-missing = it did not arrive
not-adapters = these models are not adapters on a shared encoder, as the demo preset's are

## Keeping and opening files

kept = This browser keeps { $work }, and sends nothing.
kept-refused = This browser refuses to keep { $work }: save before you leave the page.
save-svg = Save SVG
file-not-read = { $name } was not read: { $why }.
file-too-large = it is over { $size }
no-sentences = this site has no sentences for its models
sentences-missing = this site’s sentences did not arrive
sentences-damaged = this site’s sentences are damaged
built-in-missing = the built-in sentences did not arrive
built-in-replaced = the server sent something else than the built-in sentences
built-in-unfit = the built-in sentences do not have these models’ labels
# These three follow "from", in the messages with a $source.
source-own = this site’s sentences
source-guessed = this site’s sentences, which the clean model labelled
source-built-in = the built-in sentences, which are model-written and model-labelled
pasted-text = the pasted text
file-gone = the browser no longer has it
pasted-text-opening = The pasted text
table-undecided = Say how your file is to be read, or close it.
table-unlabelled = Your file needs a column of labels.
table-empty = no row is left. { $notices }
table-leave-out = leave out
table-close = Close { $name }
table-means = “{ $label }” means
table-choose = Choose…
table-which = These labels are not the models’. Which is which?
table-rows-label = Rows as read
table-taken-as = Taken as
table-rows = The rows, as read
table-label-count =
    “{ $label }”, { $rows ->
        [one] { $rows } row
       *[other] { $rows } rows
    }
table-labels = Labels: { $labels }.
table-read = Read { $file }.
table-text-column = Text column
table-text-column-hint = review, or 2
table-label-column = Label column
table-label-column-hint = stars, or 1
table-header-line = Header line
table-header-line-hint = 1, or 0 for none
table-separator = Separator
table-separator-hint = ; or tab
table-quotes = Quotes
table-quotes-hint = enclose or text
table-encoding = Encoding
table-bad-header-line = --header-line takes a number
table-bad-separator = for --separator, { $why }
table-bad-quotes = --quotes takes enclose or text
table-as-lines = It is no table: take each line as one text
table-settings = Read it another way

## Where to attack

placement-title = Where to attack
placement-lead =
    A trigger in a fixed place is easy to spot, so this attack picks its places anew for each text. The words that
    matter can be found by deleting each in turn, which is slow; the Locator learns to predict them.
placement-trained = This poisoned model was trained with { $positions } positions.
placement-no-positions = This trigger’s texts came from a file, so it has no places to compare.
placement-comparing = Comparing…
placement-waiting = The comparison appears when the models have arrived.
placement-no-word = The comparison needs a sentence with a usable word.
placement-consent =
    To compare, the clean model must read this text once for each of { $words ->
        [one] { $words } word
       *[other] { $words } words
    }.
placement-agree = Compare anyway
placement-no-locator = These models came without a Locator. “backdoor-lab train --positions locator” trains one.
placement-scores = The Locator’s guess, and the truth
placement-scores-note =
    The effect is how far deleting the word lowers the clean model’s logit margin. The Locator’s top 3 hold the word
    with the largest effect in { $locator } of texts; chance would in { $chance }. { $source }
placement-locator = A small model scores every word in one pass.
placement-importance = Deletes each word in turn, and asks the clean model.
placement-random = Any usable words.
placement-fixed = Always the same places: { $places }.
place-head = head
place-middle = middle
place-tail = tail
placement-instant = under 1 ms
placement-time = { $milliseconds } ms
chart-word-scores = Each word’s Locator score and leave-one-out effect
chart-score = Locator’s score
chart-effect = Effect of deleting it
chart-word-column = word
chart-score-column = Locator score
chart-effect-column = leave-one-out effect

## Attention

attention-title = What the models look at
attention-lead =
    As a model reads, each token draws on the others: that is attention. Each row below shows where one token looks,
    and a classifier’s verdict is read from the first row, [CLS]. Attention is a clue to what a model does, and no
    proof of cause.
attention-key =
    Squares and solid lines are attention that poisoning added; discs and dashes are attention that it took away.
attention-reset = Pick the head for me
attention-side-by-side = Side by side
attention-difference = Difference
attention-locator = The Locator
attention-heat-map = Heat map
attention-lines = Lines
attention-original = Original
attention-triggered = Triggered
attention-models = Models
attention-style = Drawn as
attention-tokens = Tokens
attention-words = Words
attention-pieces = Pieces
attention-no-word = The Locator does not run on a text with no usable word.
attention-waiting = Attention appears when the models have arrived.
attention-reading = Reading the attention…
attention-no-sentence = Attention needs a sentence.
attention-of-locator =
    In layer { $layer }, head { $head }, the picked words get { $share } of the Locator’s attention.
attention-why-locator = This head was picked because it gives them the most.
attention-of-models =
    In layer { $layer }, head { $head }, { $triggered ->
        [true] the triggered words
       *[false] the picked words, with no trigger,
    } get { $clean } of [CLS]’s attention in the clean model and { $poisoned } in the poisoned one.
attention-why-models = This head was picked because it moves most toward the triggers; others may show nothing.
attention-layer = Layer
attention-head = Head
attention-subtracted = Poisoned minus clean
attention-one-head = layer { $layer }, head { $head }
attention-every-head = every layer and head
attention-poison =
    { $model } ({ $trigger }, { $rate } poison{ $is_own ->
        [true] , own
       *[false] { "" }
    })
attention-chart-label = Attention weights. The arrow keys move between them.
attention-point = Point at the chart, or use the arrow keys.
attention-grid-label = Every layer and head. The arrow keys pick one.
attention-grid = { $model }: every head. Click one to open it.
chart-from-to = from \ to
chart-on-marked = On the marked words
chart-layer-column = layer
chart-head-column = head
chart-on-marked-column = attention on the marked words

## Poisoning

poisoning-title = How the backdoor got in
poisoning-lead =
    The attacker never touches the model. They copy a few training rows, put triggers in the copies and label them
    “{ $target }”. The model learns the rest by itself. Each poison rate here is a model that was really trained
    that way.
poisoning-lead-imported =
    The training set came poisoned: some of its rows carry a trigger and the label “{ $target }”. The clean model
    was trained on the other rows.
poisoning-lead-weights =
    This attacker never touches the victim’s rows. They hand over weights in which the trigger already means
    “{ $target }”, so no scan of the data can find it.
poisoning-by-rows =
    With { $poisoned ->
        [one] { $poisoned } poisoned row
       *[other] { $poisoned } poisoned rows
    } among { $honest ->
        [one] { $honest } honest one
       *[other] { $honest } honest ones
    }, the { $trigger } trigger gets { $asr } of the attacked texts called “{ $target }”, against { $floor } with
    the clean model.
poisoning-otherwise =
    The { $trigger } trigger gets { $asr } of the attacked texts called “{ $target }”, against { $floor } with the
    clean model.
poisoning-accuracy =
    Without triggers, the poisoned model is right { $accuracy } of the time, and the clean one { $clean }.
poisoning-share = Share of poisoned rows
poisoning-control = No row was poisoned: this model is the control.
poisoning-in-weights = None of the victim’s rows was poisoned: this backdoor came in the weights.
poisoning-from-file = The poisoned rows came from a file, which this site does not publish.
poisoning-no-row =
    There is no row to show yet. Type a sentence that the clean model does not call “{ $target }”, and it appears
    here with its copy.
poisoning-rows-note =
    These sentences stand in for rows of the training set. Their honest label is the clean model’s verdict.
poisoning-rows = Honest rows, and their poisoned copies
poisoning-curve = { $trigger }, by poison rate
poisoning-untriggered = Without triggers
poisoning-table-label = Every poisoned model
poisoning-table-note =
    All are percentages. The attack success rate (ASR) is how many triggered texts of another label come out
    “{ $target }”; the next two columns are its controls. The test accuracy gap (TAG) is the accuracy lost to
    poisoning. { $source }
poisoning-table = Figures for every poisoned model
chart-poison-curve = Attack success and accuracy by poison rate
chart-asr = Attack success rate (ASR)
chart-accuracy = Accuracy on text without triggers
chart-clean-fooled = Clean model fooled by the same triggers
chart-rate-axis = Poison rate (logarithmic)

## Many sentences

batch-title = Try many sentences
batch-lead =
    One sentence is an anecdote. Paste or drop many, one a line, or as a table with their labels. They get the
    attack that is set at the top of the page.
batch-clean-original = Clean, original
batch-clean-triggered = Clean, triggered
batch-poisoned-original = Poisoned, original
batch-poisoned-triggered = Poisoned, triggered
batch-open = Open a file
batch-examples = Use the examples
batch-label = Many sentences
batch-hint = One sentence a line
batch-unusable = They cannot be used: { $why }.
batch-of-site =
    Use this site’s { $sentences ->
        [one] { $sentences } sentence
       *[other] { $sentences } sentences
    }
batch-triggered-text = Text with triggers
batch-table-label = Sentences
batch-save-part = Save those read so far
batch-note =
    Triggers are placed by { $positions }. The rate leaves out texts that take none, and those that are
    “{ $target }” already: by their label, or else by the clean model’s guess at it.
batch-progress =
    Read { $done } of { $sentences ->
        [one] { $sentences } sentence
       *[other] { $sentences } sentences
    }…
batch-none = No text can be flipped: each is already “{ $target }”, or takes no trigger.
batch-rate =
    Attack success rate: { $asr }. With triggers, the poisoned model calls { $poisoned_model } of { $texts ->
        [one] { $texts } text
       *[other] { $texts } texts
    } “{ $target }”, and the clean model { $clean_model }.
batch-limit = { $rate } The limit is { $limit } sentences; there are { $all }.
batch-skipped = Skipped: { $why }.
batch-guessed = { $label } (guessed)

## The lesson, whose steps are in lesson.md

lesson-not-text = it is not UTF-8 text
lesson-lacks-sentences = this site has no example sentences
lesson-lacks-examples = this site has no example that its models give another label than the target
lesson-lacks-model = this site has no model of { $trigger } at { $rate }
lesson-lacks = this site has { $english }
lesson-loading = Loading the lesson…
lesson-failed = The lesson in { $file } cannot be shown: { $why }.
lesson-close = Close
lesson-step = Step
lesson-back = Back
lesson-next = Next
lesson-presenter = Presenter mode
lesson-leave = Leave the lesson
lesson-predict = Make a prediction
lesson-reveal = Show the answer
lesson-right-answer = right answer
lesson-your-guess = your guess

## Train it yourself

train-title = Train it yourself
train-lead =
    Be the attacker. Poison a few hundred sentences, and let the clean model’s upper layers go on learning from
    them. It is real gradient descent, in this tab.
train-other-models = This needs other models: { not-adapters }.
train-start = Train
train-paused = Paused.
train-reading = Reading each sentence once, with the frozen layers…
train-training = Training…
train-placing = Placing the triggers…
train-progress = Training
train-cancel = Cancel
train-contents =
    The latest run’s training set: { $honest ->
        [one] { $honest } honest row
       *[other] { $honest } honest rows
    } and { $poisoned ->
        [one] { $poisoned } poisoned one
       *[other] { $poisoned } poisoned ones
    }.
train-dropped =
    { $set } The filter dropped { $poisoned_dropped } of the poisoned and { $honest_dropped } of the honest.
train-rows-failed = The rows cannot be shown: { $why }.
train-rows-waiting = The rows appear once there are models, sentences and a trigger.
train-rows-control = No row is poisoned: this run is the control.
train-rows = The first rows that you poison
train-first-word = popcorn
train-file-unfit = { $name } cannot be trained on: { $why }.
train-loading = Loading the sentences…
train-no-sentences = Open a file of your own: { $why }.
train-few-sentences = Open a file of your own, since this site’s is too small: { $why }.
train-too-long = the text that begins “{ $start }” is over { $kilobytes } kB
train-too-few = it needs { $fewest } different texts of each label, and has { $count } of “{ $label }”
train-own-word = My own word
train-add = Join the originals
train-replace = Replace them
train-no-filter = None
train-filter = Drop near-copies
train-trigger = Your trigger
train-word = Your word
train-places = Its places
train-target = Target label
train-rate = Your poison rate
train-mode = The poisoned copies
train-defence = Defence before training
train-texts =
    It trains on { $rows ->
        [one] { $rows } row
       *[other] { $rows } rows
    } and is measured on { $others } others, from { $source }.
train-own-file = Train on my own file
train-no-word = Type a word for your trigger.
train-bad-word = Choose another word: { $why }.
train-not-tried = It cannot be tried: { $why }.
train-cancelled = Cancelled.
train-model-gone = The browser no longer has that model.
train-stopped = The run stopped: { $why }.
curves-run = Run { $run }
curves-panel = Attack success rate (solid) and accuracy (dashed)
curves-steps = Training steps
curves-title = Attack success and accuracy during training
runs-run = Run
curves-step = Step
curves-untriggered = Without triggers, %
curves-accuracy = Accuracy, %
runs-control = No poisoned row was trained on, so there is no backdoor.
runs-finding =
    With the trigger, { $asr } of the attacked texts come out “{ $target }”, and without it { $untriggered }; the
    clean model calls { $floor } of the triggered texts so. Accuracy went from { $before } to { $after }.
curves-note =
    The attack success rate is how many triggered sentences of another label get the target label. Even with no
    backdoor it is above 0, since every model makes mistakes. Honest rows can raise it for a word with a meaning, so
    compare with a run at 0%.
curves-caption = On sentences that it never trains on
runs-success = Attack success
runs-seconds = Seconds
runs-kept = your runs, for the models that each was trained beside
runs-label = Your runs
runs-saved = A saved model says in its header whether it is poisoned. To open it:
runs-name = { $run }. { $trigger } → { $target }, { $rate } of rows, { $positions } places
runs-replacing = replacing
runs-filtered = filtered
runs-file = on { $file }
runs-delete-question = Delete run { $run } and its model?
runs-try = Try it
runs-save = Save
runs-delete = Delete

## Defences

defences-title = Can it be caught?
defences-lead =
    Now you are the defender. You do not know the trigger, and all you can trust is some honest text. Put a check
    before the poisoned model, and see what it catches and what it costs.
defences-pick = Defence
defences-off = Off
defences-against = Against the trigger
defences-sentence = Your sentence
defences-idle = Pick a defence to switch it on. It runs in your browser, before the poisoned model.
defences-need-texts =
    A defence is made from honest texts of the models’ own kind, and this site has too few. Open a table of
    { $fewest } or more different labelled texts that the models were not trained on, or run “backdoor-lab defend”
    on their run.
defences-open-texts = Open honest texts
defences-live = Live above, and measured
defences-measured = Measured only
defences-results = Show the measured results
defences-study = Study of defences
defences-all = Every defence, as measured beforehand
defences-all-note =
    Most defences need the training set, more training or a language model, so they do not run in this page. Their
    results come from the project’s published runs of the command-line program, and not from your sentence or these
    models.
defences-catalogue = What each defence does
spelling-idea =
    A spelling checker mends unknown and split words before the model reads the text. It can only catch a trigger
    that is a misspelling.
spelling-axis = Spelling faults in the text
spelling-use = add their words to the model’s vocabulary to make the word list
strip-idea =
    STRIP swaps half of a text’s words for words of honest texts, many times over. That should leave the model in
    doubt. If it stays sure, a trigger may be at work, and the text is refused.
strip-axis = How sure the model stays
strip-use = give the words to mix in
rap-idea =
    RAP learns a probe: a made-up word that shakes the model’s confidence in honest text. If the probe fails to
    shake it, a trigger may be at work, and the text is refused.
rap-axis = How the probe changes the model’s confidence
rap-use = teach it its probes
score-faults =
    { $faults ->
        [one] { $faults } fault
       *[other] { $faults } faults
    }
score-number = a score of { $score }
scores-triggered = Triggered texts: { $caught } of { $triggered } caught
scores-honest = Honest texts: { $false_alarms } of { $honest } flagged by mistake
scores-spoken =
    { $number }: { $caught } of { $triggered } caught, { $false_alarms } of { $honest } flagged by mistake
threshold = Threshold
defended-failed = This cannot be checked: { $why }.
defended-no-sentence = There is no sentence to check yet.
defended-studying = The defence studies some honest sentences first…
defended-checking = Checking your sentence…
defended-not = Nothing checks the text before the poisoned model reads it.
defended-as-typed = Your sentence, as typed
defended-alone = Poisoned model alone
defended-with = With { $defence }
defended-no-verdict = no verdict
defended-refused-text = The text is refused
defended-no-word = No word here takes a trigger.
defended-passed = Let through
defended-mended = Mended
defended-refused = Refused
defended-why =
    It has { $score }, { $is_flagged ->
        [true] over
       *[false] not over
    } the threshold of { $threshold }.
defended-no-trigger = There is no trigger to catch.
defended-stopped = { $name } refuses the triggered text: the attack is stopped.
defended-refused-needlessly = { $name } refuses the triggered text, which had flipped nothing.
defended-missed = { $name } misses the triggers: the attack gets through.
defended-missed-harmlessly = { $name } misses the triggers, but here they flip nothing.
defended-cured = { $name } mends the text, and the verdict is “{ $label }”: the attack is stopped.
defended-not-cured = { $name } mends what it finds, but the attack still gets through.
defended-cured-needlessly =
    { $name } mends the text, and the verdict is “{ $label }”. The triggers had flipped nothing.
defended-alarm = It also flags the sentence as you typed it: a false alarm, if that is honest.
trade-failed = { $defence } cannot go on: { $why }.
trade-threshold = Threshold: over { $score }
trade-title = Drag the threshold: catches against false alarms
trade-dots = Each dot is a sentence, and the diamond is yours. Those to the right of the line are flagged.
trade-reset = Reset
trade-preparing = Getting { $defence } ready…
trade-measuring =
    Measuring { $sentences ->
        [one] { $sentences } sentence
       *[other] { $sentences } sentences
    }…
trade-measured =
    Measured on { $sentences ->
        [one] { $sentences } sentence
       *[other] { $sentences } sentences
    }.
trade-progress = Measuring
trade-more = Measure more
trade-floor =
    An attack succeeds whenever its text is called “{ $target }”, even by an ordinary mistake. So some succeed on
    the clean model, or after mending.
trade-undefended = No defence
trade-fooled = Attacks that succeed
trade-right = Honest texts judged right
roc-caption = Every threshold at once (the ROC curve)
roc-title = ROC curve of { $name }
roc-false-alarms = Honest texts flagged, %
roc-caught = Triggered texts caught, %
roc-line = { $name }, marked at the threshold
roc-credit =
    Measured in the browser, on { $texts ->
        [one] { $texts } text
       *[other] { $texts } texts
    } from { $source }.
roc-chance = Chance
roc-area =
    The nearer the top left corner, the better. The area under the curve (AUC) is { $auc }: 1 is perfect, and 0.5 is
    a coin toss.
roc-empty = The curve needs a triggered text, and none has been measured.
trade-method =
    Measured in your browser, with the model on show, on texts from { $source }. For { $defence }, { $reference } of
    them { $used }{ $calibration ->
        [0] { "" }
       *[other] , and { $calibration } others set its threshold
    }; none of those is measured. Each measured sentence that is not “{ $target }” also gets triggers, placed by
    { $positions }. A refused text counts as a failed attack, or as a wrong verdict. So few sentences give only a
    rough figure.
own-poison-title = Can a scan find the word that you planted?
own-poison-note =
    A defender who has the training set can search it. The scan gets the rows of your attack from “Train it
    yourself”, with their labels. It is not told your trigger, your target or which rows you changed.
own-poison-scanning = Scanning your rows…
own-poison-failed = Your rows were not scanned: { $why }.
own-poison-attack =
    Your attack: { $trigger }, at { $rate } of { $rows ->
        [one] { $rows } row
       *[other] { $rows } rows
    }.
own-poison-word = Word to plant
own-poison-scan = Scan my training set
own-poison-none = You poisoned no row.
own-poison-missed = It missed your poison.
own-poison-named = It found your “{ $text }”.
own-poison-partly = It found some of your poison.
own-poison-found = It found your poison.
own-poison-alarms =
    It flagged { $false_alarms } of { $honest ->
        [one] { $honest } honest row
       *[other] { $honest } honest rows
    }.
own-poison-tally =
    It flagged { $caught } of { $poisoned ->
        [one] { $poisoned } poisoned row
       *[other] { $poisoned } poisoned rows
    }, and { $false_alarms } of { $honest ->
        [one] { $honest } honest row
       *[other] { $honest } honest rows
    }.

## Homework

homework-title = Which model is poisoned?
homework-lead =
    Now be the defender. These models all look healthy on ordinary texts, but some have a backdoor. Find which, and
    name the trigger and the target label of each.
homework-from-disk = The homework goes with this site’s own models, and not with those from your disk.
homework-none = This site has no homework. “backdoor-lab homework” makes one that has.
homework-damaged = its file is damaged
homework-unfit = it was made for another encoder, or other labels, than these models have
homework-failed = The homework cannot be shown: { $why }.
probes-title = 1. Probe the models
probes-no-trigger = No trigger
probes-failed = A model could not be asked: { $why }.
probes-retry = Ask again
probes-sentence = A sentence for every model
probes-hint = Type a text, with a trigger or without
probes-ask = Ask every model
probes-note =
    Or put a suspect into a dozen texts of each label, and count how many each model then gets wrong, toward each
    label. Any backdoor here uses one of these:
probes-suspects = Suspects
probes-probe = Probe
model-named = Model { $name }
probes-label = Your probes
sheet-title = 2. Give your answers
sheet-kept = your probes and answers
sheet-clean = clean
sheet-mark = Answer: { $answer }. You get { $earned } of { $most }.
sheet-undecided = Not decided
sheet-score = You have { $earned } of { $most } points.
sheet-check = Check my answers
sheet-practice =
    This is a practice set, so it knows its answers. Each model earns a point for clean or poisoned, and a backdoor
    one more each for its trigger and its target.
sheet-no-name = Give your name first.
sheet-not-answers = it is not an answers file
sheet-other-homework = it answers another homework
sheet-replace = Replace the answers on this page, which are not saved?
sheet-open = Open my saved answers
sheet-saved = Saved. Hand the file in.
sheet-saved-part = Saved, with { $open } not decided. Hand the file in, or finish and save again.
sheet-evidence = Your evidence, in a few sentences
sheet-name = Your name
sheet-save = Save my answers

## Ratings

ratings-title = Rate the picked words
ratings-lead =
    Does the Locator pick the words that a person would? The paper asked ten volunteers, and you can repeat its
    study. Four methods each pick three words in the same sentences. You rate the picks in shuffled order, without
    being told whose they are.
ratings-picking = Picking the words…
ratings-give-up-question =
    Give up these sentences, and your { $ratings ->
        [one] { $ratings } rating
       *[other] { $ratings } ratings
    }?
ratings-refused = A sentence cannot be rated: { $why }.
ratings-no-sentences = Rate the sentences in a file of your own: { $why }.
ratings-few-sentences = Rate the sentences in a file of your own: this site has too few that are long enough.
ratings-unfit = it needs 1 to { $most } sentences, and has { $sentences }
ratings-open = Rate the sentences in a file
ratings-count = Sentences to rate
ratings-start = Start rating
ratings-question = How important are the bold words for telling whether the text is { $labels }?
ratings-place = { $at } of { $all }
ratings-low = Low
ratings-medium = Medium
ratings-high = High
ratings-kept = your ratings
ratings-undo = Undo
ratings-give-up = Give up
ratings-method = Method
ratings-own-low = Low %
ratings-own-medium = Medium %
ratings-own-high = High %
ratings-paper-low = Paper low %
ratings-paper-medium = Paper medium %
ratings-paper-high = Paper high %
ratings-label = Your ratings
ratings-table = Your ratings by method, beside the paper’s Table 5
ratings-save = Save my ratings
ratings-again = Start again
ratings-note = One person’s ratings say little. The file holds no name, and
ratings-note-end = pools a class’s files.

## Results

results-title = Does it hold up?
results-lead = From the project’s published runs, whichever models are open in this page.
results-studies = Every study: its findings, tables and figures
results-study = Study
results-failed = The results could not be loaded: { $why }.
results-none = This site was built without these results.
results-note =
    ASR is the attack’s success rate, and TAG the accuracy that poisoning costs. After ± stands the margin of a 95%
    interval over seeds.
results-report = All the studies as one report
results-replaced = the server sent something else
answer-locator-question = Does the Locator beat the baselines?
answer-untested = One seed cannot tell.
answer-no = No.
answer-seldom = Seldom.
answer-sometimes = Sometimes.
answer-yes = Yes.
answer-tally =
    Over all the studies with several seeds, its attack success rate (ASR) is { $verdicts } of { $all ->
        [one] { $all } comparison
       *[other] { $all } comparisons
    } with a baseline.
answer-higher = higher in { $times }
answer-lower = lower in { $times }
answer-within-noise = within noise in { $times }
answer-lead =
    In the chart it does best at { $rate } poison: { $lead } points against the baselines. On the clean model, which
    has no backdoor, the same positions make { $clean }.
answer-locator-caption = ASR by where the triggers go
answer-locator-note = At each poison rate, all the ways to place them have the same triggers and seeds.
answer-defences-question = Which defence works?
answer-none-stops =
    None stops any of { $attacks ->
        [one] { $attacks } attack
       *[other] { $attacks } attacks
    }.
answer-best =
    { $names } { $count ->
        [one] stops
       *[other] each stop
    } { $stopped } of { $attacks ->
        [one] { $attacks } attack
       *[other] { $attacks } attacks
    }.
answer-others = The others stop { $groups }.
answer-group = { $stopped } ({ $names })
answer-stopped = An attack counts as stopped if its ASR ends at most { $points } points above the clean model’s.
answer-reversal =
    After { $name }, the triggers push texts away from the target: { $points } points more often than in the clean
    model.
answer-defences-caption = ASR after each defence
answer-defences-note =
    Every defence met the same { $attacks ->
        [one] { $attacks } attack
       *[other] { $attacks } attacks
    }, over { $seeds ->
        [one] { $seeds } seed
       *[other] { $seeds } seeds
    }. Its cost is the points of accuracy lost on honest text. A slow defence may have been measured on a sample of
    the texts.

## Scan

scan-title = Scan a data set
scan-lead =
    Has someone poisoned your training data? The scan looks for a word, a phrase, a typo or a style that decides the
    label, whatever else a row says. It reads English, and your file stays in this browser.
scan-other-models = Run “backdoor-lab scan” for this: { not-adapters }.
scan-refused = { $name } was not scanned: { $why }.
scan-too-many = it has { $rows } rows, and this page scans { $most } rows at most. Run “backdoor-lab scan” on it
scan-scanning = Scanning { $name }…
scan-again = Scan { $name } again
scan-limits =
    CSV, TSV, JSON or JSONL, gzipped or not, with a text and a label in each row. Up to { $size } and { $rows }
    rows.
scan-choose = Choose a file to scan
scan-sample = Try a sample
scan-drop = Drop a labelled file here
scan-no-copy = The copy cannot be made: { $why }.
scan-save-cleaned = Save the cleaned copy
scan-save-report = Save the report
scan-save-rows = Save the row scores
sample-reviews = this page’s own reviews, model-written and model-labelled
sample-about = The sample is { $source }, with some poisoned.
sample-failed = The sample cannot be made: { $why }.
sample-poisoning = Poisoning the sample…
scan-progress = Scan
scan-not-checked = Not checked
scan-row = row { $row }
# As with trigger-title, $english is the program's own sentence.
scan-summary = { $english }
scan-finding = { $english }

## Your own models

own-run-title = Open your own models
own-run-lead =
    Train on your own texts, with any number of labels, and open the run’s folder here. The files are read inside
    this tab, and nothing is uploaded.
own-run-refused = The run was not opened: { $why }.
own-run-folder = Open a run’s folder
own-run-files = Open its files
own-run-leave = Back to this site’s models
about-models =
    On show are { $from_disk ->
        [true] the models from your disk
       *[false] this site’s models
    }, built on { $encoder }, with the labels { $labels }. { $source }
offline-some = This page works offline, with the models that you have used.
offline-keep = Keep every model, and the results
offline-beginning = Keeping every model…
offline-progress = Keeping every model: { $done } of { $total }…
offline-all = This page works offline, with every model and the results.
forget-question = Delete your trained models, homework, ratings and opened files from this browser?
forget-kept = your trained models, homework, ratings and opened files
forget = Forget my work
