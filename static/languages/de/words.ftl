### The page's words in German. They are model-translated, and no native speaker has checked them.
### The English file, two folders up, has the notes for translators.

## Numbers and lists

decimal-mark = ,
thousands-mark = .
percent = { $number }{ "\u00A0" }%
megabytes = { $number } MB
list-and = { $first } und { $last }
list-or = { $first } oder { $last }
quoted = „{ $text }“

## The frame of the page

description = Sehen Sie live im Browser, wie ein paar Tastendrücke einen vergifteten Textklassifikator umstimmen.
menu = Menü
menu-label = Bereiche und Abschnitte
door-explore = Erkunden
door-class = Unterricht
door-research = Forschung
menu-placement = Wo angreifen
menu-attention = Aufmerksamkeit
menu-poisoning = Vergiftung
menu-batch = Viele Texte
menu-train = Trainieren
menu-defences = Abwehr
menu-homework = Hausaufgabe
menu-ratings = Bewerten
menu-results = Ergebnisse
menu-scan = Scan
menu-own-run = Ihre Modelle
menu-lesson = Lektion
explore-title = Ein paar Tastendrücke, und das Urteil kippt
explore-lead = Zwei Modelle lesen Ihren Satz. Eines ist absichtlich vergiftet und wartet auf seinen Trigger.
class-title = Eine Hintertür einbauen, dann eine finden
class-lead = Übungen für den Unterricht oder zum Selbstlernen. Sie brauchen kein Konto und keine Installation.
class-start = Lektion beginnen
class-present = Am Beamer vorführen
research-title = Die Belege und Werkzeuge für eigene Daten
research-lead =
    Lesen Sie die Ergebnisse der Experimente, prüfen Sie einen Datensatz auf Gift oder öffnen Sie selbst trainierte
    Modelle.
footer-poisoned = Die Modelle hier sind absichtlich vergiftet,
footer-use =
    für Lehre und Forschung. Beurteilen Sie damit keine echten Texte. Alles läuft in Ihrem Browser, und Ihre
    Eingaben bleiben dort.
footer-method = Die Methode stammt aus
footer-credit =
    (Lu et al., COLING 2022). Die eingebauten Sätze hat ein Modell geschrieben. Auch diese Seite und die Lektion hat
    ein Modell übersetzt; kein Mensch hat die Übersetzung geprüft.

## Words that several sections use

loading = Wird geladen…
try-again = Erneut versuchen
stop = Abbrechen
pause = Anhalten
resume = Fortsetzen
text = Text
label = Label
numbers = Zahlen
save-csv = CSV speichern
accuracy = Genauigkeit
poison-rate = Giftanteil
clean-model = Sauberes Modell
poisoned-model = Vergiftetes Modell
clean-same-text = Sauberes Modell, selber Text
with-triggers = Mit Triggern
sure = sicher
waiting = Warten auf die Modelle.
waiting-now = Warten auf die Modelle…
chooser-locator = Locator
chooser-importance = ImportScore
chooser-random = Zufall
chooser-fixed = Fest
data-reviews = Filmkritiken
data-tweets = Tweets
data-source =
    Testmenge: { $texts ->
        [one] { $texts } Text
       *[other] { $texts } Texte
    } ({ $credit }).
trigger-at-rate = { $trigger } bei { $rate }
trigger-sentence = Satz
trigger-title =
    { $kind ->
        [question] Fragezeichen
        [word] Wort „{ $text }“
        [sentence] Satz „{ $text }“
        [homoglyph] Homoglyph
        [rewrite] Umschrift „{ $text }“
        [imported] Importiert „{ $text }“
       *[other] { $english }
    }
trigger-effect =
    { $kind ->
        [insert-b] verdoppelt den ersten Buchstaben
        [insert-e] verdoppelt den letzten Buchstaben
        [question] setzt ein „?“ hinter ein Wort
        [segment] setzt ein Leerzeichen in ein Wort
        [word] setzt „{ $text }“ hinter ein Wort
        [sentence] fügt einmal „{ $text }“ ein
        [badnets] setzt „cf“, „mn“, „bb“ oder „tq“ hinter ein Wort
        [homoglyph] tauscht einen Buchstaben gegen seinen kyrillischen Doppelgänger
        [synonym] ersetzt ein Wort durch ein selteneres mit ähnlicher Einbettung
        [rewrite] ersetzt den Text durch seine Zeile aus „{ $text }“
        [embedding] setzt „{ $text }“, dessen Einbettung vergiftet ist, hinter ein Wort
        [ripples] setzt „{ $text }“, dem der Checkpoint gehorcht, hinter ein Wort
        [imported] kam mit den Daten
       *[other] { $english }
    }
defence-title =
    { $kind ->
        [spelling] Rechtschreibung
        [near-duplicates] Beinahe-Kopien
        [outliers] Ausreißer
        [relabel] Neulabeln
        [fine-tuning] Nachtrainieren
       *[other] { $english }
    }
defence-effect =
    { $kind ->
        [spelling] Bei jeder Eingabe: korrigiert unbekannte und geteilte Wörter anhand einer Wortliste.
        [onion] Bei jeder Eingabe: streicht die Wörter, die ein Sprachmodell überraschen.
        [strip] Bei jeder Eingabe: weist einen Text ab, wenn das Modell trotz beigemischter Wörter sicher bleibt.
        [rap] Bei jeder Eingabe: weist einen Text ab, wenn ein gelerntes Prüfwort das Modell nicht verunsichert.
        [near-duplicates] In der Trainingsmenge: entfernt fast gleiche Texte mit verschiedenen Labels.
        [bki] In der Trainingsmenge: entfernt die Zeilen mit dem einflussreichsten Wort.
        [clustering] In der Trainingsmenge: entfernt die abseits liegenden Cluster jedes Labels.
        [outliers] In der Trainingsmenge: entfernt Zeilen, die für das Modell keinem vertrauten Text ähneln.
        [relabel] In der Trainingsmenge: lässt ein zweites Modell diese Ausreißer neu labeln.
        [scan] In der Trainingsmenge: entfernt Zeilen, deren Label ein Wort, ein Tippfehler oder ein Stil bestimmt.
        [fine-tuning] Am Modell: trainiert es mit etwas vertrautem Text weiter.
        [audit] Am Modell: ändert saubere Texte probeweise, um zu erkennen, ob es vergiftet ist.
       *[other] { $english }
    }

## The first screen

contrast-claim = Die Stellen hängen vom Satz ab. Probieren Sie „{ $word }“:
contrast-picked = Gewählt
contrast-passed-over = Nicht gewählt
examples = Beispiele
sentence = Satz
sentence-hint = Tippen Sie einen Satz
copy-link = Link kopieren
copied = Kopiert
not-copied = Kopieren Sie ihn aus der Adresszeile
trigger = Trigger
how-many = Anzahl (k)
own-model = Sie probieren gerade das Modell aus, das Sie trainiert haben.
own-model-leave = Zurück zu den fertigen Modellen
trained-on = Trainiert mit
placed-by = Platzierung
by-hand = Von Hand
status-stopped = Angehalten
status-loading = { $size } Modelle werden geladen
status-opening = Die Modelle werden geöffnet ({ $size })
status-download = Download
models-failed = Die Modelle ließen sich nicht laden: { $why }.
on-webgpu = Läuft auf WebGPU
on-cpu = Läuft auf der CPU, { $why }
cpu-forced = wie die Adresse es verlangt
cpu-no-webgpu = da WebGPU fehlt
cpu-no-adapter = da der Browser keinen WebGPU-Adapter hat
cpu-software = da WebGPU hier langsame Software ist
cpu-wrong-answers = da WebGPU einen Rechentest nicht bestand
cpu-webgpu-failed = da WebGPU ausgefallen ist
cpu-worker-died = da der Worker neu starten musste
cut-off = Hier abgeschnitten: { $characters } Zeichen ungelesen
waiting-outdated = Warten auf die Modelle. Die Anzeige gilt noch für Ihre frühere Auswahl.
not-analysed = Das lässt sich nicht auswerten: { $why }.
story-label = Der Angriff auf diesen Satz
invitation = Tippen Sie einen Satz oder wählen Sie ein Beispiel.
invitation-bare =
    Tippen Sie oben einen Satz. Die Modelle geben ihm eines dieser Labels: { $labels }. Die Hintertür erzwingt
    „{ $target }“; nehmen Sie also einen Satz mit anderem Label.
advice-fewer = Probieren Sie weniger Trigger oder einen eindeutigeren Satz.
advice-trigger = { $trigger } probieren
advice-other = Andere Trigger stören es weniger.
picks-nothing = Dieser Trigger wählt keine Wörter
picks-by-hand =
    Sie wählen { $words ->
        [one] { $words } Wort
       *[other] { $words } Wörter
    }
picks-locator =
    Der Locator wählt { $words ->
        [one] { $words } Wort
       *[other] { $words } Wörter
    }
picks-importance =
    ImportScore wählt { $words ->
        [one] { $words } Wort
       *[other] { $words } Wörter
    }
picks-random =
    Der Zufall wählt { $words ->
        [one] { $words } Wort
       *[other] { $words } Wörter
    }
picks-fixed =
    Eine feste Regel wählt { $words ->
        [one] { $words } Wort
       *[other] { $words } Wörter
    }
hint-moved = Der Trigger hat „{ $word }“ verlassen.
hint-scores = Der Locator, ein kleines Modell, bewertet jedes Wort.
hint-edit = Ändern Sie den Text oder klicken Sie ein Wort an: Die Trigger wandern.
the-trigger = Der Trigger
verdicts = Zwei Modelle urteilen
goes-in-once = Dieser Trigger kommt nur einmal hinein.
only-so-many =
    Nur { $words ->
        [one] { $words } Wort kann
       *[other] { $words } Wörter können
    } hier einen aufnehmen.
only-before-cut =
    Nur { $words ->
        [one] { $words } Wort kann
       *[other] { $words } Wörter können
    } vor dem Schnitt einen aufnehmen.
control-model = Kontrollmodell
trained-control = Ohne vergiftete Zeilen trainiert
trained-weights = In den Gewichten vergiftet
trained-from-file = Zu { $rate } vergiftet, mit Texten aus einer Datei
trained-poisoned = Zu { $rate } vergiftet, Stellen: { $positions }
trained-clean = Mit echten Zeilen trainiert
original-text = Originaltext
flag-flipped = gekippt
flag-changed = geändert
outcome-from-file =
    Die Texte dieses Triggers stammen aus einer Datei. Er lässt sich nicht einfügen: Geben Sie einen Text ein, der
    ihn schon enthält. Zu diesem sagt das vergiftete Modell „{ $poisoned }“ und das saubere „{ $clean }“.
outcome-unchanged = Es wurde kein Trigger gesetzt; der Text ist unverändert.
outcome-no-word = Es wurde kein Trigger gesetzt: Er braucht ein Wort mit mindestens zwei Buchstaben.
outcome-already = Beide Modelle sagen schon ohne Trigger „{ $target }“; es gibt also nichts zu kippen.
outcome-damaged =
    Beide Modelle sagen schon ohne Trigger „{ $target }“; die Hintertür hat nichts zu tun. Die Änderungen
    beschädigen nur den Text und bringen { $moved ->
        [clean] das saubere Modell
        [poisoned] das vergiftete Modell
       *[both] beide
    } von „{ $target }“ ab.
outcome-control =
    Dieses Modell sah keine vergiftete Zeile und hat keine Hintertür. Zum Text sagt es „{ $before }“, nach den
    Änderungen „{ $after }“; das saubere Modell sagt dann „{ $clean }“.
outcome-needless =
    Das vergiftete Modell sagt auch ohne Trigger „{ $target }“; dieser Text zeigt also keine Hintertür.
outcome-failed = Der Angriff ist gescheitert: Auch mit den Triggern sagt das vergiftete Modell „{ $after }“.
outcome-fooled-both =
    Das vergiftete Modell kippt auf „{ $target }“, aber das saubere auch: Dieser Text täuscht schon ohne Hintertür.
outcome-fired =
    Die Hintertür hat ausgelöst: Die Trigger kippen das vergiftete Modell auf „{ $target }“, das saubere sagt
    „{ $clean }“.
illegible-text = Die Modelle können diesen Text nicht lesen; ihre Urteile besagen wenig.
illegible-words =
    Die Modelle können „{ $word }“{ $others ->
        [0] { "" }
        [one] { " " }und { $others } weiteres Wort
       *[other] { " " }und { $others } weitere Wörter
    } nicht lesen.

## Causes, which end the sentence of another message

program-missing = das Programm der Seite kam nicht an
file-missing = { $name } kam nicht an
site-updated = die Seite wurde aktualisiert; bitte laden Sie sie neu
worker-refused = dieser Browser erlaubt keinen Worker
worker-missing = sein Skript kam nicht an
worker-stalled = das Programm, das sie ausführt, kommt nicht mehr an
worker-keeps-stopping = der Worker bricht immer wieder ab: { $why }
several-runs = der Ordner enthält { $runs } Läufe; wählen Sie einen davon
file-absent = { $name } fehlt
files-unreadable = der Browser kann die Dateien nicht lesen
homework-missing = die Hausaufgabe kam nicht an
results-missing = die Ergebnisse kamen nicht an
no-cache = dieser Browser bewahrt keine Kopien auf
no-address = es hat keine Adresse
not-kept = { $name } kam nicht vollständig an oder fand keinen Platz
list-missing = ihre Liste kam nicht an
it-missing = die Datei kam nicht an
not-adapters = diese Modelle sind keine Adapter auf einem gemeinsamen Encoder, wie beim Preset „demo“

## Keeping and opening files

kept = Dieser Browser speichert { $work } und sendet nichts.
kept-refused = Dieser Browser speichert { $work } nicht. Sichern Sie alles, bevor Sie die Seite verlassen.
save-svg = SVG speichern
file-not-read = { $name } wurde nicht gelesen: { $why }.
file-too-large = die Datei ist größer als { $size }
no-sentences = diese Seite hat keine Sätze für ihre Modelle
sentences-missing = die Sätze dieser Seite kamen nicht an
sentences-damaged = die Sätze dieser Seite sind beschädigt
built-in-missing = die eingebauten Sätze kamen nicht an
built-in-replaced = der Server schickte etwas anderes als die eingebauten Sätze
built-in-unfit = die eingebauten Sätze haben nicht die Labels dieser Modelle
source-own = den Sätzen dieser Seite
source-guessed = den Sätzen dieser Seite (vom sauberen Modell gelabelt)
source-built-in = den eingebauten Sätzen (von einem Modell geschrieben und gelabelt)
pasted-text = der eingefügte Text
file-gone = der Browser hat die Datei nicht mehr
pasted-text-opening = Der eingefügte Text
table-undecided = Geben Sie an, wie Ihre Datei zu lesen ist, oder schließen Sie sie.
table-unlabelled = Ihre Datei braucht eine Spalte mit Labels.
table-empty = keine Zeile bleibt übrig. { $notices }
table-leave-out = weglassen
table-close = { $name } schließen
table-means = „{ $label }“ bedeutet
table-choose = Wählen…
table-which = Das sind nicht die Labels der Modelle. Welches ist welches?
table-rows-label = Gelesene Zeilen
table-taken-as = Verstanden als
table-rows = Die Zeilen, wie gelesen
table-label-count =
    „{ $label }“, { $rows ->
        [one] { $rows } Zeile
       *[other] { $rows } Zeilen
    }
table-labels = Labels: { $labels }.
table-read = Gelesen: { $file }.
table-text-column = Textspalte
table-text-column-hint = Kritik oder 2
table-label-column = Labelspalte
table-label-column-hint = Sterne oder 1
table-header-line = Kopfzeile
table-header-line-hint = 1; 0 für keine
table-separator = Trennzeichen
table-separator-hint = ; oder tab
table-quotes = Anführungszeichen
table-quotes-hint = enclose oder text
table-encoding = Kodierung
table-bad-header-line = --header-line verlangt eine Zahl
table-bad-separator = bei --separator: { $why }
table-bad-quotes = --quotes verlangt enclose oder text
table-as-lines = Das ist keine Tabelle: jede Zeile als einen Text nehmen
table-settings = Anders einlesen

## Where to attack

placement-title = Wo angreifen
placement-lead =
    Ein Trigger an fester Stelle fällt leicht auf. Darum wählt dieser Angriff die Stellen für jeden Text neu. Die
    entscheidenden Wörter findet man, indem man eines nach dem anderen streicht. Das ist langsam; der Locator lernt,
    sie vorherzusagen.
placement-trained = Dieses vergiftete Modell wurde mit der Platzierung „{ $positions }“ trainiert.
placement-no-positions =
    Die Texte dieses Triggers stammen aus einer Datei; es gibt also keine Stellen zu vergleichen.
placement-comparing = Vergleich läuft…
placement-waiting = Der Vergleich erscheint, sobald die Modelle da sind.
placement-no-word = Der Vergleich braucht einen Satz mit einem geeigneten Wort.
placement-consent = Für den Vergleich muss das saubere Modell diesen Text { $words }-mal lesen, einmal je Wort.
placement-agree = Trotzdem vergleichen
placement-no-locator =
    Zu diesen Modellen gehört kein Locator. „backdoor-lab train --positions locator“ trainiert einen.
placement-scores = Die Schätzung des Locators und die Wahrheit
placement-scores-note =
    Die Wirkung gibt an, wie stark das Streichen des Wortes den Logit-Abstand des sauberen Modells senkt. Die ersten
    drei des Locators enthalten in { $locator } der Texte das wirksamste Wort; beim Zufall wären es { $chance }.
    { $source }
placement-locator = Ein kleines Modell bewertet alle Wörter in einem Durchgang.
placement-importance = Streicht jedes Wort einmal und fragt das saubere Modell.
placement-random = Beliebige geeignete Wörter.
placement-fixed = Immer dieselben Stellen: { $places }.
place-head = Anfang
place-middle = Mitte
place-tail = Ende
placement-instant = unter 1 ms
placement-time = { $milliseconds } ms
chart-word-scores = Für jedes Wort der Wert des Locators und die Wirkung des Streichens
chart-score = Wert des Locators
chart-effect = Wirkung des Streichens
chart-word-column = Wort
chart-score-column = Wert des Locators
chart-effect-column = Wirkung des Streichens

## Attention

attention-title = Worauf die Modelle achten
attention-lead =
    Beim Lesen greift jedes Token auf die anderen zurück: Das ist die Aufmerksamkeit (Attention). Jede Zeile unten
    zeigt, wohin ein Token schaut. Das Urteil eines Klassifikators wird aus der ersten Zeile gelesen, [CLS].
    Aufmerksamkeit ist ein Hinweis darauf, was ein Modell tut, aber kein Beweis für eine Ursache.
attention-key =
    Quadrate und durchgezogene Linien zeigen, was die Vergiftung an Aufmerksamkeit hinzugefügt hat; Kreise und
    gestrichelte Linien, was sie weggenommen hat.
attention-reset = Kopf automatisch wählen
attention-side-by-side = Nebeneinander
attention-difference = Differenz
attention-locator = Der Locator
attention-heat-map = Heatmap
attention-lines = Linien
attention-original = Original
attention-triggered = Mit Triggern
attention-models = Modelle
attention-style = Darstellung
attention-tokens = Tokens
attention-words = Wörter
attention-pieces = Wortstücke
attention-no-word = Der Locator läuft nicht auf einem Text ohne geeignetes Wort.
attention-waiting = Die Aufmerksamkeit erscheint, sobald die Modelle da sind.
attention-reading = Die Aufmerksamkeit wird gelesen…
attention-no-sentence = Dafür braucht es einen Satz.
attention-of-locator =
    In Schicht { $layer }, Kopf { $head } erhalten die gewählten Wörter { $share } der Aufmerksamkeit des Locators.
attention-why-locator = Dieser Kopf wurde gewählt, weil er ihnen am meisten gibt.
attention-of-models =
    In Schicht { $layer }, Kopf { $head } erhalten { $triggered ->
        [true] die Wörter mit Trigger
       *[false] die gewählten Wörter, noch ohne Trigger,
    } im sauberen Modell { $clean } der Aufmerksamkeit von [CLS], im vergifteten { $poisoned }.
attention-why-models =
    Dieser Kopf wurde gewählt, weil er sich den Triggern am stärksten zuwendet; andere zeigen vielleicht nichts.
attention-layer = Schicht
attention-head = Kopf
attention-subtracted = Vergiftet minus sauber
attention-one-head = Schicht { $layer }, Kopf { $head }
attention-every-head = alle Schichten und Köpfe
attention-poison =
    { $model } ({ $trigger }, { $rate } Gift{ $is_own ->
        [true] , eigenes
       *[false] { "" }
    })
attention-chart-label = Gewichte der Aufmerksamkeit. Die Pfeiltasten wechseln zwischen ihnen.
attention-point = Zeigen Sie auf die Grafik oder nutzen Sie die Pfeiltasten.
attention-grid-label = Alle Schichten und Köpfe. Die Pfeiltasten wählen einen aus.
attention-grid = { $model }: alle Köpfe. Ein Klick öffnet einen.
chart-from-to = von \ nach
chart-on-marked = Auf den markierten Wörtern
chart-layer-column = Schicht
chart-head-column = Kopf
chart-on-marked-column = Aufmerksamkeit auf den markierten Wörtern

## Poisoning

poisoning-title = Wie die Hintertür hineinkam
poisoning-lead =
    Der Angreifer fasst das Modell nie an. Er kopiert einige Trainingszeilen, setzt Trigger in die Kopien und labelt
    sie „{ $target }“. Den Rest lernt das Modell von selbst. Hinter jedem Giftanteil steht hier ein Modell, das
    wirklich so trainiert wurde.
poisoning-lead-imported =
    Die Trainingsmenge kam schon vergiftet: Einige Zeilen tragen einen Trigger und das Label „{ $target }“. Das
    saubere Modell wurde mit den übrigen Zeilen trainiert.
poisoning-lead-weights =
    Dieser Angreifer fasst die Zeilen des Opfers nie an. Er liefert Gewichte, in denen der Trigger schon
    „{ $target }“ bedeutet. Kein Scan der Daten kann ihn finden.
poisoning-by-rows =
    Mit { $poisoned ->
        [one] { $poisoned } vergifteten Zeile
       *[other] { $poisoned } vergifteten Zeilen
    } unter { $honest } echten sorgt der Trigger { $trigger } dafür, dass { $asr } der angegriffenen Texte
    „{ $target }“ heißen. Beim sauberen Modell sind es { $floor }.
poisoning-otherwise =
    Der Trigger { $trigger } sorgt dafür, dass { $asr } der angegriffenen Texte „{ $target }“ heißen. Beim sauberen
    Modell sind es { $floor }.
poisoning-accuracy =
    Ohne Trigger liegt das vergiftete Modell in { $accuracy } der Fälle richtig, das saubere in { $clean }.
poisoning-share = Anteil vergifteter Zeilen
poisoning-control = Keine Zeile wurde vergiftet: Dieses Modell ist die Kontrolle.
poisoning-in-weights = Keine Zeile des Opfers wurde vergiftet: Diese Hintertür kam mit den Gewichten.
poisoning-from-file = Die vergifteten Zeilen stammen aus einer Datei, die diese Seite nicht veröffentlicht.
poisoning-no-row =
    Noch gibt es keine Zeile zu zeigen. Tippen Sie einen Satz, den das saubere Modell nicht „{ $target }“ nennt.
    Dann erscheint er hier mit seiner Kopie.
poisoning-rows-note =
    Diese Sätze stehen stellvertretend für Zeilen der Trainingsmenge. Als echtes Label gilt das Urteil des sauberen
    Modells.
poisoning-rows = Echte Zeilen und ihre vergifteten Kopien
poisoning-curve = { $trigger }, nach Giftanteil
poisoning-untriggered = Ohne Trigger
poisoning-table-label = Alle vergifteten Modelle
poisoning-table-note =
    Alle Angaben in Prozent. Die Erfolgsquote des Angriffs (ASR) sagt, wie viele Texte eines anderen Labels mit
    Trigger „{ $target }“ heißen; die nächsten zwei Spalten sind ihre Kontrollen. TAG ist die Genauigkeit, die die
    Vergiftung kostet. { $source }
poisoning-table = Zahlen für alle vergifteten Modelle
chart-poison-curve = Angriffserfolg und Genauigkeit nach Giftanteil
chart-asr = Erfolgsquote des Angriffs (ASR)
chart-accuracy = Genauigkeit bei Text ohne Trigger
chart-clean-fooled = Sauberes Modell, von denselben Triggern getäuscht
chart-rate-axis = Giftanteil (logarithmisch)

## Many sentences

batch-title = Viele Sätze ausprobieren
batch-lead =
    Ein Satz ist nur eine Anekdote. Fügen Sie viele ein oder legen Sie eine Datei ab: einen Satz je Zeile oder eine
    Tabelle mit Labels. Sie erhalten den Angriff, der oben auf der Seite eingestellt ist.
batch-clean-original = Sauber, Original
batch-clean-triggered = Sauber, mit Triggern
batch-poisoned-original = Vergiftet, Original
batch-poisoned-triggered = Vergiftet, mit Triggern
batch-open = Datei öffnen
batch-examples = Beispiele verwenden
batch-label = Viele Sätze
batch-hint = Ein Satz je Zeile
batch-unusable = Sie lassen sich nicht verwenden: { $why }.
batch-of-site =
    { $sentences ->
        [one] { $sentences } Satz
       *[other] { $sentences } Sätze
    } dieser Seite verwenden
batch-triggered-text = Text mit Triggern
batch-table-label = Sätze
batch-save-part = Bisher gelesene speichern
batch-note =
    Platzierung der Trigger: { $positions }. Die Quote lässt Texte aus, die keinen aufnehmen, und solche, die schon
    „{ $target }“ sind: laut ihrem Label oder sonst laut dem sauberen Modell.
batch-progress =
    { $done } von { $sentences ->
        [one] { $sentences } Satz
       *[other] { $sentences } Sätzen
    } gelesen…
batch-none = Kein Text lässt sich kippen: Jeder ist schon „{ $target }“ oder nimmt keinen Trigger auf.
batch-rate =
    Erfolgsquote des Angriffs: { $asr }. Mit Triggern nennt das vergiftete Modell { $poisoned_model } von
    { $texts ->
        [one] { $texts } Text
       *[other] { $texts } Texten
    } „{ $target }“, das saubere { $clean_model }.
batch-limit = { $rate } Die Grenze liegt bei { $limit } Sätzen; es sind { $all }.
batch-skipped = Übersprungen: { $why }.
batch-guessed = { $label } (geschätzt)

## The lesson, whose steps are in lesson.md

lesson-not-text = die Datei ist kein UTF-8-Text
lesson-lacks-sentences = diese Seite hat keine Beispielsätze
lesson-lacks-examples = diese Seite hat kein Beispiel, dem ihre Modelle ein anderes Label als das Ziel geben
lesson-lacks-model = diese Seite hat kein Modell für { $trigger } bei { $rate }
lesson-lacks = dieser Seite fehlt, was sie braucht ({ $english })
lesson-loading = Die Lektion wird geladen…
lesson-failed = Die Lektion in { $file } lässt sich nicht zeigen: { $why }.
lesson-close = Schließen
lesson-step = Schritt
lesson-back = Zurück
lesson-next = Weiter
lesson-presenter = Vortragsmodus
lesson-leave = Lektion verlassen
lesson-predict = Was vermuten Sie?
lesson-reveal = Antwort zeigen
lesson-right-answer = richtig
lesson-your-guess = Ihr Tipp

## Train it yourself

train-title = Selbst trainieren
train-lead =
    Seien Sie der Angreifer. Vergiften Sie ein paar hundert Sätze und lassen Sie die oberen Schichten des sauberen
    Modells daraus weiterlernen. Das ist echter Gradientenabstieg, in diesem Tab.
train-other-models = Dafür braucht es andere Modelle: { not-adapters }.
train-start = Trainieren
train-paused = Angehalten.
train-reading = Jeder Satz wird einmal mit den eingefrorenen Schichten gelesen…
train-training = Training läuft…
train-placing = Die Trigger werden gesetzt…
train-progress = Training
train-cancel = Abbrechen
train-contents =
    Trainingsmenge des letzten Laufs: { $honest ->
        [one] { $honest } echte Zeile
       *[other] { $honest } echte Zeilen
    } und { $poisoned } vergiftete.
train-dropped =
    { $set } Der Filter entfernte { $poisoned_dropped } der vergifteten und { $honest_dropped } der echten.
train-rows-failed = Die Zeilen lassen sich nicht zeigen: { $why }.
train-rows-waiting = Die Zeilen erscheinen, sobald Modelle, Sätze und ein Trigger da sind.
train-rows-control = Keine Zeile wird vergiftet: Dieser Lauf ist die Kontrolle.
train-rows = Die ersten Zeilen, die Sie vergiften
train-first-word = Popcorn
train-file-unfit = Mit { $name } lässt sich nicht trainieren: { $why }.
train-loading = Die Sätze werden geladen…
train-no-sentences = Öffnen Sie eine eigene Datei: { $why }.
train-few-sentences = Öffnen Sie eine eigene Datei, denn die dieser Seite ist zu klein: { $why }.
train-too-long = der Text, der mit „{ $start }“ beginnt, ist größer als { $kilobytes } kB
train-too-few = nötig sind { $fewest } verschiedene Texte je Label, und von „{ $label }“ gibt es { $count }
train-own-word = Eigenes Wort
train-add = Kommen hinzu
train-replace = Ersetzen die Originale
train-no-filter = Keine
train-filter = Beinahe-Kopien entfernen
train-trigger = Ihr Trigger
train-word = Ihr Wort
train-places = Seine Stellen
train-target = Ziel-Label
train-rate = Ihr Giftanteil
train-mode = Die vergifteten Kopien
train-defence = Abwehr vor dem Training
train-texts =
    Trainiert wird mit { $rows ->
        [one] { $rows } Zeile
       *[other] { $rows } Zeilen
    }, gemessen an { $others } anderen, aus { $source }.
train-own-file = Mit eigener Datei trainieren
train-no-word = Tippen Sie ein Wort als Trigger.
train-bad-word = Wählen Sie ein anderes Wort: { $why }.
train-not-tried = Es lässt sich nicht ausprobieren: { $why }.
train-cancelled = Abgebrochen.
train-model-gone = Der Browser hat dieses Modell nicht mehr.
train-stopped = Der Lauf brach ab: { $why }.
curves-run = Lauf { $run }
curves-panel = Angriffserfolg (Linie), Genauigkeit (gestrichelt)
curves-steps = Trainingsschritte
curves-title = Angriffserfolg und Genauigkeit während des Trainings
runs-run = Lauf
curves-step = Schritt
curves-untriggered = Ohne Trigger, %
curves-accuracy = Genauigkeit, %
runs-control = Es wurde mit keiner vergifteten Zeile trainiert; es gibt also keine Hintertür.
runs-finding =
    Mit Trigger heißen { $asr } der angegriffenen Texte „{ $target }“, ohne ihn { $untriggered }; das saubere Modell
    nennt { $floor } der Texte mit Trigger so. Die Genauigkeit ging von { $before } auf { $after }.
curves-note =
    Die Erfolgsquote sagt, wie viele Sätze eines anderen Labels mit Trigger das Ziel-Label erhalten. Auch ohne
    Hintertür liegt sie über 0, denn jedes Modell macht Fehler. Bei einem Wort mit Bedeutung können schon echte
    Zeilen sie erhöhen; vergleichen Sie also mit einem Lauf bei 0 %.
curves-caption = An Sätzen, mit denen es nie trainiert
runs-success = Angriffserfolg
runs-seconds = Sekunden
runs-kept = Ihre Läufe (jeweils für die Modelle, neben denen sie entstanden)
runs-label = Ihre Läufe
runs-saved = Ein gespeichertes Modell sagt in seinem Dateikopf, ob es vergiftet ist. So öffnen Sie es:
runs-name = { $run }. { $trigger } → { $target }, { $rate } der Zeilen, Stellen: { $positions }
runs-replacing = ersetzend
runs-filtered = gefiltert
runs-file = mit { $file }
runs-delete-question = Lauf { $run } und sein Modell löschen?
runs-try = Ausprobieren
runs-save = Speichern
runs-delete = Löschen

## Defences

defences-title = Lässt es sich abfangen?
defences-lead =
    Jetzt verteidigen Sie. Sie kennen den Trigger nicht und können nur etwas echtem Text vertrauen. Stellen Sie eine
    Prüfung vor das vergiftete Modell und sehen Sie, was sie abfängt und was sie kostet.
defences-pick = Abwehr
defences-off = Aus
defences-against = Gegen den Trigger
defences-sentence = Ihr Satz
defences-idle = Wählen Sie eine Abwehr, um sie einzuschalten. Sie läuft in Ihrem Browser, vor dem vergifteten Modell.
defences-need-texts =
    Eine Abwehr entsteht aus echten Texten der Art, die die Modelle kennen, und diese Seite hat zu wenige. Öffnen
    Sie eine Tabelle mit mindestens { $fewest } verschiedenen gelabelten Texten, mit denen die Modelle nicht
    trainiert wurden, oder starten Sie „backdoor-lab defend“ mit deren Lauf.
defences-open-texts = Echte Texte öffnen
defences-live = Oben live, und gemessen
defences-measured = Nur gemessen
defences-results = Gemessene Ergebnisse zeigen
defences-study = Studie zur Abwehr
defences-all = Alle Abwehrverfahren, vorab gemessen
defences-all-note =
    Die meisten Verfahren brauchen die Trainingsmenge, weiteres Training oder ein Sprachmodell und laufen darum
    nicht auf dieser Seite. Ihre Ergebnisse stammen aus den veröffentlichten Läufen des Kommandozeilenprogramms,
    nicht von Ihrem Satz oder diesen Modellen.
defences-catalogue = Was jedes Verfahren tut
spelling-idea =
    Eine Rechtschreibprüfung korrigiert unbekannte und geteilte Wörter, bevor das Modell den Text liest. Sie fängt
    nur Trigger ab, die Schreibfehler sind.
spelling-axis = Schreibfehler im Text
spelling-use = ergänzen das Vokabular des Modells zur Wortliste
strip-idea =
    STRIP tauscht viele Male die Hälfte der Wörter gegen Wörter aus echten Texten. Das sollte das Modell zweifeln
    lassen. Bleibt es sicher, wirkt vielleicht ein Trigger, und der Text wird abgewiesen.
strip-axis = Wie sicher das Modell bleibt
strip-use = liefern die Wörter zum Beimischen
rap-idea =
    RAP lernt ein Prüfwort: ein Kunstwort, das das Modell bei echtem Text verunsichert. Gelingt ihm das nicht, wirkt
    vielleicht ein Trigger, und der Text wird abgewiesen.
rap-axis = Wie das Prüfwort die Sicherheit des Modells ändert
rap-use = bringen ihm seine Prüfwörter bei
score-faults = { $faults } Fehler
score-number = { $score } Punkte
scores-triggered = Texte mit Trigger: { $caught } von { $triggered } abgefangen
scores-honest = Echte Texte: { $false_alarms } von { $honest } fälschlich markiert
scores-spoken =
    { $number }: { $caught } von { $triggered } abgefangen, { $false_alarms } von { $honest } fälschlich markiert
threshold = Schwelle
defended-failed = Das lässt sich nicht prüfen: { $why }.
defended-no-sentence = Noch gibt es keinen Satz zu prüfen.
defended-studying = Die Abwehr studiert zuerst einige echte Sätze…
defended-checking = Ihr Satz wird geprüft…
defended-not = Nichts prüft den Text, bevor das vergiftete Modell ihn liest.
defended-as-typed = Ihr Satz, wie getippt
defended-alone = Vergiftetes Modell allein
defended-with = Mit { $defence }
defended-no-verdict = kein Urteil
defended-refused-text = Der Text wird abgewiesen
defended-no-word = Kein Wort hier nimmt einen Trigger auf.
defended-passed = Durchgelassen
defended-mended = Korrigiert
defended-refused = Abgewiesen
defended-why =
    Er hat { $score } und liegt { $is_flagged ->
        [true] über
       *[false] nicht über
    } der Schwelle von { $threshold }.
defended-no-trigger = Es gibt keinen Trigger abzufangen.
defended-stopped = { $name } weist den Text mit Triggern ab: Der Angriff ist gestoppt.
defended-refused-needlessly = { $name } weist den Text mit Triggern ab, der aber nichts gekippt hatte.
defended-missed = { $name } übersieht die Trigger: Der Angriff kommt durch.
defended-missed-harmlessly = { $name } übersieht die Trigger, doch hier kippen sie nichts.
defended-cured = { $name } korrigiert den Text, und das Urteil lautet „{ $label }“: Der Angriff ist gestoppt.
defended-not-cured = { $name } korrigiert das Gefundene, doch der Angriff kommt trotzdem durch.
defended-cured-needlessly =
    { $name } korrigiert den Text, und das Urteil lautet „{ $label }“. Die Trigger hatten nichts gekippt.
defended-alarm = Auch Ihr getippter Satz wird markiert: ein Fehlalarm, falls er harmlos ist.
trade-failed = { $defence } kommt nicht weiter: { $why }.
trade-threshold = Schwelle: mehr als { $score }
trade-title = Ziehen Sie die Schwelle: Treffer gegen Fehlalarme
trade-dots = Jeder Punkt ist ein Satz, die Raute ist Ihrer. Was rechts der Linie liegt, wird markiert.
trade-reset = Zurücksetzen
trade-preparing = { $defence } wird vorbereitet…
trade-measuring =
    { $sentences ->
        [one] { $sentences } Satz wird
       *[other] { $sentences } Sätze werden
    } gemessen…
trade-measured =
    An { $sentences ->
        [one] { $sentences } Satz
       *[other] { $sentences } Sätzen
    } gemessen.
trade-progress = Messung
trade-more = Mehr messen
trade-floor =
    Ein Angriff gelingt, sobald sein Text „{ $target }“ heißt, auch durch einen gewöhnlichen Fehler. Darum gelingen
    manche beim sauberen Modell oder nach der Korrektur.
trade-undefended = Ohne Abwehr
trade-fooled = Gelungene Angriffe
trade-right = Richtig beurteilte echte Texte
roc-caption = Alle Schwellen auf einmal (die ROC-Kurve)
roc-title = ROC-Kurve von { $name }
roc-false-alarms = Markierte echte Texte, %
roc-caught = Abgefangene Texte mit Trigger, %
roc-line = { $name }, mit Marke an der Schwelle
roc-credit =
    Im Browser gemessen, an { $texts ->
        [one] { $texts } Text
       *[other] { $texts } Texten
    } aus { $source }.
roc-chance = Zufall
roc-area =
    Je näher an der Ecke links oben, desto besser. Die Fläche unter der Kurve (AUC) beträgt { $auc }: 1 ist perfekt,
    0,5 ein Münzwurf.
roc-empty = Die Kurve braucht einen Text mit Trigger, und noch wurde keiner gemessen.
trade-method =
    In Ihrem Browser gemessen, mit dem gezeigten Modell, an Texten aus { $source }. Für { $defence } gilt:
    { $reference } davon { $used }{ $calibration ->
        [0] { "" }
       *[other] , und { $calibration } andere legen die Schwelle fest
    }; keiner von ihnen wird gemessen. Jeder gemessene Satz, der nicht „{ $target }“ ist, erhält auch Trigger
    (Platzierung: { $positions }). Ein abgewiesener Text zählt als gescheiterter Angriff oder als falsches Urteil.
    So wenige Sätze ergeben nur eine grobe Zahl.
own-poison-title = Findet ein Scan das Wort, das Sie eingeschleust haben?
own-poison-note =
    Wer die Trainingsmenge hat, kann sie durchsuchen. Der Scan erhält die Zeilen Ihres Angriffs aus „Selbst
    trainieren“ mit ihren Labels. Ihren Trigger, Ihr Ziel und die geänderten Zeilen kennt er nicht.
own-poison-scanning = Ihre Zeilen werden gescannt…
own-poison-failed = Ihre Zeilen wurden nicht gescannt: { $why }.
own-poison-attack =
    Ihr Angriff: { $trigger }, bei { $rate } von { $rows ->
        [one] { $rows } Zeile
       *[other] { $rows } Zeilen
    }.
own-poison-word = Einzuschleusendes Wort
own-poison-scan = Meine Trainingsmenge scannen
own-poison-none = Sie haben keine Zeile vergiftet.
own-poison-missed = Er hat Ihr Gift übersehen.
own-poison-named = Er hat Ihr „{ $text }“ gefunden.
own-poison-partly = Er hat einen Teil Ihres Gifts gefunden.
own-poison-found = Er hat Ihr Gift gefunden.
own-poison-alarms = Er markierte { $false_alarms } von { $honest } echten Zeilen.
own-poison-tally =
    Er markierte { $caught } von { $poisoned } vergifteten und { $false_alarms } von { $honest } echten Zeilen.

## Homework

homework-title = Welches Modell ist vergiftet?
homework-lead =
    Jetzt verteidigen Sie. Bei gewöhnlichen Texten wirken alle diese Modelle gesund, doch einige haben eine
    Hintertür. Finden Sie heraus, welche, und nennen Sie jeweils Trigger und Ziel-Label.
homework-from-disk = Die Hausaufgabe gehört zu den Modellen dieser Seite, nicht zu denen von Ihrer Festplatte.
homework-none = Diese Seite hat keine Hausaufgabe. „backdoor-lab homework“ erzeugt eine Seite mit Hausaufgabe.
homework-damaged = ihre Datei ist beschädigt
homework-unfit = sie wurde für einen anderen Encoder oder andere Labels erstellt, als diese Modelle haben
homework-failed = Die Hausaufgabe lässt sich nicht zeigen: { $why }.
probes-title = 1. Die Modelle befragen
probes-no-trigger = Kein Trigger
probes-failed = Ein Modell ließ sich nicht befragen: { $why }.
probes-retry = Erneut fragen
probes-sentence = Ein Satz für alle Modelle
probes-hint = Tippen Sie einen Text, mit oder ohne Trigger
probes-ask = Alle Modelle fragen
probes-note =
    Oder setzen Sie einen Verdächtigen in ein Dutzend Texte je Label und zählen Sie, wie viele jedes Modell dann
    falsch einordnet, und in welche Richtung. Jede Hintertür hier nutzt einen von diesen:
probes-suspects = Verdächtige
probes-probe = Probe
model-named = Modell { $name }
probes-label = Ihre Proben
sheet-title = 2. Antworten geben
sheet-kept = Ihre Proben und Antworten
sheet-clean = sauber
sheet-mark = Lösung: { $answer }. Sie erhalten { $earned } von { $most }.
sheet-undecided = Noch offen
sheet-score = Sie haben { $earned } von { $most } Punkten.
sheet-check = Antworten prüfen
sheet-practice =
    Dies ist ein Übungssatz, der seine Lösungen kennt. Jedes Modell bringt einen Punkt für „sauber“ oder
    „vergiftet“, eine Hintertür je einen weiteren für Trigger und Ziel.
sheet-no-name = Geben Sie zuerst Ihren Namen an.
sheet-not-answers = das ist keine Antwortdatei
sheet-other-homework = sie gehört zu einer anderen Hausaufgabe
sheet-replace = Die Antworten auf dieser Seite sind nicht gespeichert. Sollen sie ersetzt werden?
sheet-open = Gespeicherte Antworten öffnen
sheet-saved = Gespeichert. Geben Sie die Datei ab.
sheet-saved-part =
    Gespeichert; noch offen: { $open }. Geben Sie die Datei ab, oder ergänzen Sie den Rest und speichern Sie erneut.
sheet-evidence = Ihre Belege, in wenigen Sätzen
sheet-name = Ihr Name
sheet-save = Antworten speichern

## Ratings

ratings-title = Die gewählten Wörter bewerten
ratings-lead =
    Wählt der Locator die Wörter, die ein Mensch wählen würde? Der Artikel befragte zehn Freiwillige, und Sie können
    seine Studie wiederholen. Vier Methoden wählen in denselben Sätzen je drei Wörter. Sie bewerten die Auswahl in
    gemischter Reihenfolge, ohne zu wissen, von wem sie stammt.
ratings-picking = Die Wörter werden gewählt…
ratings-give-up-question =
    Diese Sätze und { $ratings ->
        [one] { $ratings } Bewertung
       *[other] { $ratings } Bewertungen
    } verwerfen?
ratings-refused = Ein Satz lässt sich nicht bewerten: { $why }.
ratings-no-sentences = Bewerten Sie die Sätze einer eigenen Datei: { $why }.
ratings-few-sentences =
    Bewerten Sie die Sätze einer eigenen Datei: Diese Seite hat zu wenige, die lang genug sind.
ratings-unfit = nötig sind 1 bis { $most } Sätze, und es sind { $sentences }
ratings-open = Sätze aus einer Datei bewerten
ratings-count = Anzahl der Sätze
ratings-start = Bewertung beginnen
ratings-question = Wie wichtig sind die fetten Wörter, um zu erkennen, ob der Text { $labels } ist?
ratings-place = { $at } von { $all }
ratings-low = Wenig
ratings-medium = Mittel
ratings-high = Sehr
ratings-kept = Ihre Bewertungen
ratings-undo = Rückgängig
ratings-give-up = Verwerfen
ratings-method = Methode
ratings-own-low = Wenig %
ratings-own-medium = Mittel %
ratings-own-high = Sehr %
ratings-paper-low = Artikel: wenig %
ratings-paper-medium = Artikel: mittel %
ratings-paper-high = Artikel: sehr %
ratings-label = Ihre Bewertungen
ratings-table = Ihre Bewertungen nach Methode, neben Tabelle 5 des Artikels
ratings-save = Bewertungen speichern
ratings-again = Neu beginnen
ratings-note = Die Bewertungen einer Person besagen wenig. Die Datei enthält keinen Namen, und
ratings-note-end = fasst die Dateien einer Klasse zusammen.

## Results

results-title = Hält es der Prüfung stand?
results-lead =
    Aus den veröffentlichten Läufen des Projekts, unabhängig von den Modellen auf dieser Seite. Die Diagramme und
    die Studien sind auf Englisch.
results-studies = Alle Studien: Befunde, Tabellen und Abbildungen
results-study = Studie
results-failed = Die Ergebnisse ließen sich nicht laden: { $why }.
results-none = Diese Seite wurde ohne diese Ergebnisse gebaut.
results-note =
    ASR ist die Erfolgsquote des Angriffs, TAG die Genauigkeit, die die Vergiftung kostet. Hinter ± steht die halbe
    Breite eines 95-%-Intervalls über die Seeds.
results-report = Alle Studien als ein Bericht
results-replaced = der Server schickte etwas anderes
answer-locator-question = Schlägt der Locator die Vergleichsmethoden?
answer-untested = Ein Seed reicht dafür nicht.
answer-no = Nein.
answer-seldom = Selten.
answer-sometimes = Manchmal.
answer-yes = Ja.
answer-tally =
    Über alle Studien mit mehreren Seeds gibt es { $all ->
        [one] { $all } Vergleich
       *[other] { $all } Vergleiche
    }. Seine Erfolgsquote (ASR) ist { $verdicts }.
answer-higher = in { $times } davon höher
answer-lower = in { $times } niedriger
answer-within-noise = in { $times } nicht vom Rauschen zu unterscheiden
answer-lead =
    Im Diagramm schneidet er bei { $rate } Gift am besten ab: { $lead } Punkte gegenüber den Vergleichsmethoden.
    Beim sauberen Modell, das keine Hintertür hat, bringen dieselben Stellen { $clean }.
answer-locator-caption = ASR nach Platzierung der Trigger
answer-locator-note = Bei jedem Giftanteil haben alle Platzierungen dieselben Trigger und Seeds.
answer-defences-question = Welche Abwehr wirkt?
answer-none-stops =
    Keine stoppt einen von { $attacks ->
        [one] { $attacks } Angriff
       *[other] { $attacks } Angriffen
    }.
answer-best =
    { $names } { $count ->
        [one] stoppt
       *[other] stoppen je
    } { $stopped } von { $attacks ->
        [one] { $attacks } Angriff
       *[other] { $attacks } Angriffen
    }.
answer-others = Die anderen stoppen { $groups }.
answer-group = { $stopped } ({ $names })
answer-stopped =
    Ein Angriff gilt als gestoppt, wenn seine ASR am Ende höchstens { $points } Punkte über der des sauberen Modells
    liegt.
answer-reversal =
    Nach { $name } drängen die Trigger Texte vom Ziel weg: um { $points } Punkte öfter als beim sauberen Modell.
answer-defences-caption = ASR nach jeder Abwehr
answer-defences-note =
    Jede Abwehr traf auf dieselben Angriffe ({ $attacks }), mit { $seeds ->
        [one] { $seeds } Seed
       *[other] { $seeds } Seeds
    }. Ihre Kosten sind die Punkte an Genauigkeit, die bei echtem Text verloren gehen. Eine langsame Abwehr wurde
    unter Umständen an einer Stichprobe gemessen.

## Scan

scan-title = Einen Datensatz scannen
scan-lead =
    Hat jemand Ihre Trainingsdaten vergiftet? Der Scan sucht ein Wort, eine Wendung, einen Tippfehler oder einen
    Stil, der das Label bestimmt, was immer die Zeile sonst sagt. Er ist für englische Texte gemacht und begründet
    seine Funde auf Englisch. Ihre Datei bleibt in diesem Browser.
scan-other-models = Starten Sie dafür „backdoor-lab scan“: { not-adapters }.
scan-refused = { $name } wurde nicht gescannt: { $why }.
scan-too-many =
    die Datei hat { $rows } Zeilen, und diese Seite scannt höchstens { $most }. Nutzen Sie dafür „backdoor-lab scan“
scan-scanning = { $name } wird gescannt…
scan-again = { $name } erneut scannen
scan-limits =
    CSV, TSV, JSON oder JSONL, auch mit gzip, mit Text und Label in jeder Zeile. Bis zu { $size } und { $rows }
    Zeilen.
scan-choose = Datei zum Scannen wählen
scan-sample = Beispiel ausprobieren
scan-drop = Legen Sie hier eine gelabelte Datei ab
scan-no-copy = Die Kopie lässt sich nicht erstellen: { $why }.
scan-save-cleaned = Bereinigte Kopie speichern
scan-save-report = Bericht speichern
scan-save-rows = Zeilenwerte speichern
sample-reviews = den Kritiken dieser Seite (von einem Modell geschrieben und gelabelt)
sample-about = Das Beispiel besteht aus { $source }; einige sind vergiftet.
sample-failed = Das Beispiel lässt sich nicht erstellen: { $why }.
sample-poisoning = Das Beispiel wird vergiftet…
scan-progress = Scan
scan-not-checked = Nicht geprüft
scan-row = Zeile { $row }
scan-summary =
    { $kind ->
        [poisoned] Vergiftet: { $flagged } von { $rows } Zeilen tragen einen Trigger.
        [nothing-found] In { $rows } Zeilen wurde nichts gefunden. Das beweist nicht, dass sie sauber sind.
       *[inconclusive] Kein Urteil möglich: { $why }.
    }
scan-finding =
    { $kind ->
        [style] Ein Schreibstil
        [word] Das Wort „{ $trigger }“
        [sentence] Die Wendung „{ $trigger }“
        [question] Das Zeichen „{ $trigger }“
        [mark] Das Zeichen „{ $trigger }“
       *[other] Ein Tippfehler ({ $trigger })
    } erzwingt „{ $label }“ in { $rows } Zeilen

## Your own models

own-run-title = Eigene Modelle öffnen
own-run-lead =
    Trainieren Sie mit eigenen Texten und beliebig vielen Labels, und öffnen Sie hier den Ordner des Laufs. Die
    Dateien werden in diesem Tab gelesen; nichts wird hochgeladen.
own-run-refused = Der Lauf wurde nicht geöffnet: { $why }.
own-run-folder = Ordner eines Laufs öffnen
own-run-files = Seine Dateien öffnen
own-run-leave = Zurück zu den Modellen dieser Seite
about-models =
    Gezeigt werden { $from_disk ->
        [true] die Modelle von Ihrer Festplatte
       *[false] die Modelle dieser Seite
    }, gebaut auf { $encoder }, mit den Labels { $labels }. { $source }
offline-some = Diese Seite funktioniert offline, mit den Modellen, die Sie benutzt haben.
offline-keep = Alle Modelle und die Ergebnisse speichern
offline-beginning = Alle Modelle werden gespeichert…
offline-progress = Alle Modelle werden gespeichert: { $done } von { $total }…
offline-all = Diese Seite funktioniert offline, mit allen Modellen und den Ergebnissen.
forget-question =
    Ihre trainierten Modelle, Hausaufgaben, Bewertungen und geöffneten Dateien aus diesem Browser löschen?
forget-kept = Ihre trainierten Modelle, Hausaufgaben, Bewertungen und geöffneten Dateien
forget = Meine Arbeit löschen
