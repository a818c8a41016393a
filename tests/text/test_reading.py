"""Documents, files and folders; text that cannot be read; grammars and word lists of users."""

import gc
import os
import random
import subprocess
import sys
from pathlib import Path

import pytest

import nesy
from nesy import limits
from nesy.errors import LoadError, NesyError
from nesy.prolog import Program
from nesy.terms import Term, Var
from nesy.text import locate, parse
from nesy.text.grammar import load_grammar
from nesy.text.sentences import sentences

REPORT = (
    "Arrests\n\nPolice arrested Dr. Ali in May. The sky was blue.\nGuards beat the\nprisoners.\n"
)


def facts(reading, name):
    return [fact.args[1:] for fact in reading.facts if fact.name == name]


def split(text):
    return [text[start:end] for start, end in sentences(text, load_grammar("rights").english)]


def test_every_sentence_is_read_or_shown():
    reading = parse(REPORT)
    spans = [REPORT[start:end] for _, start, end in facts(reading, "source")]
    assert spans == ["Police arrested Dr. Ali in May.", "Guards beat the\nprisoners."]
    assert list(map(str, reading.unread)) == [
        "text:1: no event found: Arrests",
        "text:3: no event found: The sky was blue.",
    ]
    assert reading.summary() == "Read 2 of 4 sentences; 2 unread."


@pytest.mark.parametrize(
    "expected",
    [
        ["The U.S. Army left.", "Gen. J. Smith stayed in the U.S.", "He paid $1.5 million."],
        ["“They beat us.”", "Why?", "Nobody knows!"],
        ["“Stop!” he said.", "They left."],
        ["Law No. 5 applies.", "it was repealed."],
    ],
)
def test_sentence_ends(expected):
    assert split(" ".join(expected)) == expected


def test_headings_lists_and_wrapped_lines():
    text = (
        "# Report\nSection 1: Arrests\nOn Monday the police in the capital city arrested\n"
        "Maria Lopez.\n- Guards beat her\n- Doctors helped her\n12. The court freed her."
    )
    assert split(text) == [
        "Report",
        "Section 1: Arrests",
        "On Monday the police in the capital city arrested\nMaria Lopez.",
        "Guards beat her",
        "Doctors helped her",
        "The court freed her.",
    ]


def test_a_file_as_windows_saves_it(tmp_path):
    path = tmp_path / "report.txt"
    path.write_text(REPORT)
    clean = parse(path).facts
    path.write_bytes(b"\xef\xbb\xbf" + REPORT.replace("\n", "\r\n").encode())
    assert parse(path).facts == clean


def test_text_as_it_is_copied_from_a_pdf():
    text = "Police ar-\nrested Jose\u0301. Guards con\ufb01\xadned the rebel-\nheld\xa0town."
    assert facts(parse(text), "event") == [
        ("suppress", "police", "jos\xe9"),
        ("suppress", "guards", "rebel-held town"),
    ]


def test_a_folder_is_read_in_depth_and_other_files_are_named(tmp_path):
    (tmp_path / "2020").mkdir()
    for name in ("a.TXT", "2020/b.md", ".hidden.txt", "c.png"):
        (tmp_path / name).write_text("Guards beat prisoners.")
    reading = parse(tmp_path)
    assert [Path(file).name for file, _, _ in facts(reading, "source")] == ["b.md", "a.TXT"]
    assert [(Path(u.file).name, u.reason) for u in reading.unread] == [("c.png", "not a text file")]
    assert len({fact.args[0] for fact in reading.facts if fact.name == "event"}) == 2


def test_the_identifiers_of_separate_runs_differ():
    first, second = parse("Guards beat prisoners."), parse("Doctors helped prisoners.")
    assert first.facts[0].args[0] != second.facts[0].args[0]


def test_paths_and_texts_are_not_confused(tmp_path):
    path = tmp_path / "report.txt"
    with pytest.raises(LoadError, match="no such file"):
        locate(str(path))
    path.write_text("Guards beat prisoners.")
    assert locate(str(path)) == path
    assert locate("Guards beat " * 2000) == "Guards beat " * 2000
    with pytest.raises(NesyError, match="pass Path"):
        parse(str(path))
    with pytest.raises(NesyError, match="must be text, not NoneType"):
        parse({"row 3": None})


@pytest.mark.parametrize(
    ("text", "reasons"),
    [
        ("", []),
        (" \n...\n", []),
        ("Le gouvernement accuse les rebelles de la mort des civils.", ["not English"]),
        ("警察逮捕了记者。Полиция задержала журналистов.", ["no event found"] * 2),
        ("Police beat " + "men and " * 2500 + "women.", ["longer than limits.SENTENCE_WORDS"]),
        ("a" * 200_000, ["longer than limits.SENTENCE_WORDS"]),
    ],
    ids=["empty", "blank", "French", "other scripts", "5,000 words", "one long word"],
)
def test_bad_input_gives_a_plain_result(text, reasons):
    reading = parse(text)
    assert [each.reason.partition(" (")[0] for each in reading.unread] == reasons
    assert not facts(reading, "event")


def test_long_lists_do_not_multiply():
    crowd = " and ".join(f"Clan{number}" for number in range(60))
    assert len(facts(parse(f"{crowd} attacked {crowd}."), "event")) <= 1


def loaded_back(reading):
    program = Program()
    program.load_text(reading.program(), "facts")
    shapes = {(fact.name, len(fact.args)) for fact in reading.facts}
    goals = [Term(name, *[Var(f"X{i}") for i in range(arity)]) for name, arity in shapes]
    found = [fact for goal in goals for fact in program.findall(goal, goal)]
    program.close()
    return found


def test_text_never_becomes_code():
    text = (
        "Police beat O'Neil'). :- halt. %\\ Guards beat X\"\\'s son.\x00 Police beat \ud800 Ünal."
    )
    reading = parse({"it's\n:- halt.": text})
    assert len(facts(reading, "event")) == 3
    assert len(reading.program().splitlines()) == len(reading.facts)
    assert set(loaded_back(reading)) == set(reading.facts)


@pytest.mark.parametrize("grammar", ["rights", "stories"])
def test_random_words_never_crash_and_are_all_accounted_for(grammar):
    rng, loaded = random.Random(0), load_grammar(grammar)
    listed = sorted({*loaded.lexicon.senses, *loaded.english.senses})
    common = "the of to and , that who by was not police said beat 's ( ) - \" 3 May Ali it ? no"
    pools = [listed, common.split(), common.split()]
    lines = [
        " ".join(rng.choice(rng.choice(pools)) for _ in range(rng.randint(1, 25)))
        for _ in range(150)
    ]
    reading = parse("\n\n".join(lines), grammar)
    read = {(start, end) for _, start, end in facts(reading, "source")}
    assert len(read) + len(reading.unread) == reading.sentences
    if grammar == "rights":
        assert "the grammar does not match" not in {each.reason for each in reading.unread}
        assert set(loaded_back(reading)) == set(reading.facts)


def test_the_work_on_the_longest_sentences_is_bounded():
    for shape in ["who beat men", "and beat men", ", the men", "of the men", "that police said"]:
        repeats = (limits.SENTENCE_WORDS - 10) // len(shape.split())
        reading = parse(f"Police beat men {f'{shape} ' * repeats}and guards beat women.")
        assert len(facts(reading, "event")) <= limits.SENTENCE_WORDS
        assert facts(reading, "event") or reading.unread[0].reason.startswith("too many")


def test_a_word_list_extends_the_grammar(tmp_path):
    text = "Police kettle the marchers."
    assert facts(parse(text), "event") == [("neutral", "police", "marchers")]
    path = tmp_path / "mine.txt"
    path.write_text("[verb negative kind:containment aspect:assembly]\nKettle, pen in  # mine\n")
    reading = parse(text, words=path)
    assert facts(reading, "event") == [("suppress", "police", "marchers")]
    assert facts(reading, "act") == [("kettle", "containment")]
    assert facts(reading, "aspect") == [("kettle", "assembly")]


def test_a_list_with_no_heading_takes_its_class_from_its_name(tmp_path):
    (tmp_path / "positive.txt").write_text("mentor\n")
    reading = parse("Teachers mentored the orphans.", words=tmp_path)
    assert facts(reading, "event") == [("support", "teachers", "orphans")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[verb negtive]\nkettle", r"mine.txt:2: .*'negtive'. Did you mean negative\?"),
        ("[verb negative\nkettle", "mine.txt:1: a heading looks like"),
    ],
)
def test_a_faulty_word_list_is_refused(tmp_path, content, message):
    (tmp_path / "mine.txt").write_text(content)
    with pytest.raises(LoadError, match=message):
        parse("Police kettled them.", words=tmp_path / "mine.txt")


def test_a_grammar_of_ones_own(tmp_path):
    (tmp_path / "grammar.lark").write_text(
        'start: sold "."\nsold: NAME SELL NUMBER goods_list\ngoods_list: NAME ("and" NAME)*\n'
        'NAME: /[a-z]+/i\n%import common.NUMBER\n%ignore " "\n'
    )
    (tmp_path / "sell.txt").write_text("sell/sold, auction")
    reading = parse("Ada sold 12 pens and cups. Bo auctions 2.5 acres. It rained.", tmp_path)
    assert facts(reading, "sold") == [
        ("ada", "sell", 12, ["pens", "cups"]),
        ("bo", "auction", 2.5, ["acres"]),
    ]
    assert [each.reason for each in reading.unread] == ["the grammar does not match"]


def test_a_faulty_or_missing_grammar_is_refused(tmp_path):
    (tmp_path / "bad.lark").write_text("start: missing\n")
    with pytest.raises(LoadError, match=r"bad\.lark: .*missing"):
        parse("Text.", tmp_path / "bad.lark")
    with pytest.raises(LoadError, match="Did you mean rights"):
        parse("Text.", "right")


def test_a_grammar_over_parts_of_speech(tmp_path):
    (tmp_path / "g.lark").write_text("start: did\ndid: NOUN VERB NOUN\n%declare NOUN VERB\n")
    assert facts(parse("Doctors helped nuns.", tmp_path / "g.lark"), "did")[0][::2] == (
        "doctors",
        "nuns",
    )


def test_a_grammar_over_dependency_trees(tmp_path):
    (tmp_path / "facts.pl").write_text(
        "statements(Tree, _, [[doer(Who)]]) :- memberchk(arc(_, nsubj, w(Who, _, _, _)), Tree)."
    )
    assert facts(parse("Yesterday the old baker sang.", tmp_path), "doer") == [("baker",)]


def test_a_grammar_of_characters_needs_no_parser():
    code = "import nesy, sys; nesy.parse('Bo ran.', 'stories'); print({'spacy'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
    assert nesy.parse is parse


@pytest.mark.parametrize("file", ["words.lark", "parts/name.pl", "noun.txt"])
def test_an_edit_to_any_file_of_a_grammar_is_seen(tmp_path, file):
    imports = "%import .words.WORD" if file == "words.lark" else 'WORD: "one" | "two"'
    texts = {
        "grammar.lark": f'start: NOUN WORD\n{imports}\n%ignore " "',
        "words.lark": 'WORD: "one"',
        "noun.txt": "one",
        "facts.pl": ":- include('parts/name').\nstatements(_, _, [[said(X)]]) :- name_is(X).",
        "parts/name.pl": "name_is(one).",
    }
    (tmp_path / "parts").mkdir()
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    assert parse("one one", tmp_path).facts[0].args[1] == "one"
    times = (tmp_path / file).stat()
    (tmp_path / file).write_text(texts[file].replace("one", "two"))
    os.utime(tmp_path / file, ns=(times.st_atime_ns, times.st_mtime_ns))  # as an archive does
    after = parse("one one", tmp_path)
    assert after.facts[0].args[1] == "two" if file.endswith(".pl") else after.unread


def test_reading_more_sentences_keeps_no_more_objects():
    sentences = [f"Police arrested {count} monks in May." for count in range(2, 52)]
    grammar = load_grammar("rights")

    def objects_after_reading():
        assert len(grammar.read(sentences)) == len(sentences)
        gc.collect()
        return sys.getallocatedblocks()

    *_, before, after = (objects_after_reading() for _ in range(3))
    assert after - before < 10 * len(sentences)
