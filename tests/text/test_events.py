"""The table of events, its page, aliases, and questions."""

import io
import logging

import pytest

import nesy
from nesy.errors import LoadError, NesyError, SetupError
from nesy.text import model, workers, write_page

REPORTS = {
    "chad": "On May 3, 2019, police officers arrested 12 students in Moundou, witnesses said. "
    "The army denied torturing the farmers. The Red Cross helped the refugees. "
    "The government failed to protect the miners.",
    "peru": "According to Amnesty, riot police detained two journalists. "
    "Guards reportedly tortured the monks. The army may deport the nuns.",
    "fiji": "It rained.",
}


def test_a_row_has_all_that_its_sentence_says():
    event = next(iter(nesy.events(REPORTS)))
    assert event.cells() == [
        "chad", None, None, 0, REPORTS["chad"][:80], "police", "arrest", "students", "suppress",
        "alleged", "witnesses", "liberty", "severe", "2019-05-03", "moundou", 12, "coercion",
        "police", "students",
    ]  # fmt: skip
    marked = [(event.sentence[start:end], role) for start, end, role in event.marks]
    assert marked == [("police officers", "actor"), ("arrested", "act"), ("students", "recipient")]


def test_counts_by_file_have_every_file_and_the_same_columns():
    found = nesy.events(REPORTS)
    chad, peru, fiji = found.by_file()
    assert list(chad) == list(fiji) == found.counted
    assert (chad["events"], chad["harms"], chad["physical_integrity_denied"]) == (4, 2, 1)
    assert (peru["liberty_alleged"], peru["hypothetical"], fiji["events"]) == (1, 1, 0)


def test_aliases(tmp_path):
    text = "The police beat Ali. Police officers beat Ana. The GNR beat Eva."
    (tmp_path / "names").write_text("\ufeff# mine\r\nState Forces = the GNR; Police\r\n")

    def actors(**options):
        return [event.actor for event in nesy.events(text, **options)]

    assert actors(aliases=None) == ["police", "police officers", "gnr"]
    assert actors() == ["police", "police", "gnr"]
    assert actors(aliases=tmp_path / "names") == ["state forces"] * 3
    (tmp_path / "names").write_text("police\n")
    with pytest.raises(LoadError, match="names:1: a line looks like"):
        actors(aliases=tmp_path / "names")


def test_the_page_marks_the_parties_and_keeps_text_as_text():
    out = io.StringIO()
    write_page(nesy.events({'"><script>x': "Guards beat the monks <img src=x>."}), out)
    page = out.getvalue()
    assert '<mark class="actor">Guards</mark> <mark class="act">beat</mark>' in page
    assert "<img" not in page and "<script>x" not in page and "&lt;img" in page


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Who did the police detain?", "students (alleged); journalists (alleged)"),
        ("who was arrested in Peru", "journalists (alleged)"),
        ("Who supports the refugees?", "red cross"),
        ("Who were the monks tortured by?", "guards (alleged)"),
        ("Did the army torture anyone?", "The text only quotes a denial, by: army."),
        ("Who committed torture against the monks?", "guards (alleged)"),
        ("Were the monks tortured?", "Yes, allegedly."),
        ("Did the army deport the nuns?", "The text does not say."),
        ("Who protected the miners?", "The text does not say."),
        ("Who didn't protect the miners?", "government"),
        ("When were the students arrested?", "2019-05-03 (alleged)"),
        ("How many students were arrested?", "12 students (alleged)"),
        ("What happened to the refugees?", "help (red cross → refugees)"),
        ("What happened in Moundou?", "arrest (police → students) (alleged)"),
        ("Which journalists were detained?", "journalists (alleged)"),
        ("Which police detained journalists?", "riot police (alleged)"),
        ("Who is responsible for the torture of the monks?", "guards (alleged)"),
        ("What abuses did the guards commit?", "torture (guards → monks) (alleged)"),
        ("Who are the victims in Peru?", "journalists (alleged); monks (alleged)"),
    ],
)
def test_a_question(question, answer):
    assert nesy.ask(REPORTS, question).text == answer


def test_a_recommendation_is_no_denial():
    text = "The state should ensure that police do not use excessive force against protesters."
    assert nesy.ask(text, "Did the police use excessive force?").text == "The text does not say."


def test_the_army_is_not_a_rebel_army():
    text = "The Lord's Resistance Army tortured villagers. The army did not torture farmers."
    assert nesy.ask(text, "Did the army torture anyone?").text == "No: the text denies it."
    assert nesy.ask(text, "Did the Resistance Army torture anyone?").text == "Yes."


def test_an_answer_quotes_its_evidence_and_a_strange_question_gets_examples():
    answer = nesy.ask(REPORTS, "Who helped the refugees?")
    assert str(answer).endswith("chad, offset 120 (asserted): The Red Cross helped the refugees.")
    for question in ("Why is the sky blue?", "", "Who?"):
        with pytest.raises(NesyError, match="Who did the police detain"):
            nesy.ask(REPORTS, question)
    for example in nesy.text.questions.EXAMPLES:
        assert nesy.ask("It rained.", example).text == "The text does not say."


def test_other_processes_read_as_this_one_does(monkeypatch):
    texts = {str(n): f"Bo went to the hall. Al{'a' * n} ran to the park." for n in range(150)}
    alone = nesy.parse(texts, "stories").facts
    monkeypatch.setattr(workers, "ALONE", 0)
    assert nesy.parse(texts, "stories").facts == alone != []


def test_the_model_is_fetched_once_and_a_failure_leaves_nothing(tmp_path, monkeypatch, caplog):
    import rattler.package_streaming

    class Gateway:
        async def query(self, *_, **__):
            return [[], [type("Build", (), {"url": "", "sha256": b""})]]

    async def extract(_client, _url, folder, _digest):
        (tmp_path / folder / f"site-packages/{model.NAME}/{model.NAME}-{model.VERSION}").mkdir(
            parents=True
        )
        if not attempts.pop():
            raise ConnectionError("no route")

    attempts = [True, False]
    monkeypatch.setattr(rattler, "Gateway", Gateway)
    monkeypatch.setattr(rattler.package_streaming, "download_and_extract", extract)
    monkeypatch.setattr(model, "Home", lambda: type("Home", (), {"folder": tmp_path}))
    monkeypatch.setattr(model, "find_spec", lambda _: None)
    with pytest.raises(SetupError, match=r"no route\n.*spacy download"):
        model.install()
    assert list(tmp_path.iterdir()) == []
    with caplog.at_level(logging.WARNING):
        assert model.install() == model.install() == model.installed()
    assert "Downloading" in caplog.text
