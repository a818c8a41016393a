"""PDF, Word, HTML and tables as text; folders with faulty files."""

import json
import zipfile

import pytest
from PIL import Image

import nesy
from nesy import limits
from nesy.errors import LimitError, LoadError, NesyError
from nesy.text.documents import Documents


def text_of(path, column=None):
    [document] = Documents(path, column)
    return document.text


def write_pdf(path, *pages):
    import pypdf
    from pypdf.generic import DictionaryObject, NameObject, StreamObject

    def entries(**values):
        return DictionaryObject({NameObject(f"/{key}"): each for key, each in values.items()})

    pdf = pypdf.PdfWriter()
    font = entries(Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    for lines in pages:
        page, content = pdf.add_blank_page(600, 800), StreamObject()
        shown = "".join(f"({line}) Tj 0 -14 Td " for line in lines)
        content.set_data(f"BT /F 12 Tf 50 700 Td {shown}ET".encode())
        page.update(entries(Resources=entries(Font=entries(F=font))))
        page.replace_contents(content)
    pdf.write(path)


def write_docx(path, body):
    schema = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        document = f'<w:document xmlns:w="{schema}"><w:body>{body}</w:body></w:document>'
        archive.writestr("word/document.xml", document)


def test_a_pdf_gives_pages_and_loses_its_running_heads(tmp_path):
    write_pdf(
        tmp_path / "r.pdf",
        ["Annual Report", "Guards beat the monks. In May the police arrested the", "Page 1"],
        ["Annual Report", "three editors. Doctors helped the nuns.", "Page 2"],
    )
    found = [(e.page, e.actor, e.recipient) for e in nesy.events(tmp_path / "r.pdf")]
    assert found == [(1, "guards", "monks"), (1, "police", "editors"), (2, "doctors", "nuns")]


@pytest.mark.parametrize(
    ("suffix", "content"),
    [
        ("html", "<p>There were no reports that<br>police tortured monks.<p>Guards beat Ana."),
        ("html", "Laws ban:<ul><li><p>Torture by police<li>Rape by rebels</ul>Guards beat Ana"),
        ("txt", "There were no reports of:\n1. rape by police\n2. War.\nGuards beat Ana"),
        ("txt", "Abuses included:\n\n- the beating of Ana by guards\n"),
    ],
)
def test_neither_a_line_break_nor_a_list_parts_an_act_from_its_stance(tmp_path, suffix, content):
    (tmp_path / f"r.{suffix}").write_text(content)
    [harm] = [event for event in nesy.events(tmp_path) if event.victim not in (None, "unknown")]
    assert {e.perpetrator for e in nesy.events(tmp_path)} - {None, "unknown"} == {"guards"}
    marked = {role: harm.sentence[start:end].lower() for start, end, role in harm.marks}
    assert (marked["actor"], marked["recipient"]) == ("guards", "ana")


def test_scans_and_locked_pdfs_are_named(tmp_path):
    import pypdf

    Image.new("L", (40, 40)).save(tmp_path / "scan.pdf")
    with pytest.raises(LoadError, match=r"scan\.pdf is a scanned PDF.*OCR"):
        text_of(tmp_path / "scan.pdf")
    write_pdf(tmp_path / "text.pdf", ["Guards beat monks."])
    mixed = pypdf.PdfWriter(clone_from=tmp_path / "text.pdf")
    mixed.append(tmp_path / "scan.pdf")
    mixed.write(tmp_path / "mixed.pdf")
    [document] = Documents(tmp_path / "mixed.pdf")
    assert "monks" in document.text
    assert document.faults == ["pages that are scanned, with no text: 2"]
    mixed.encrypt("secret")
    mixed.write(tmp_path / "locked.pdf")
    with pytest.raises(LoadError, match="needs a password"):
        text_of(tmp_path / "locked.pdf")


def test_a_word_file_with_a_table_and_tracked_changes(tmp_path, monkeypatch):
    run = '<w:r><w:t xml:space="preserve">{}</w:t></w:r>'.format
    edited = f"{run('Guards ')}<w:del>{run('never ')}</w:del><w:ins>{run('beat monks')}</w:ins>"
    table = f"<w:tbl><w:tr><w:tc><w:p>{run('Rebels left')}</w:p></w:tc></w:tr></w:tbl>"
    write_docx(tmp_path / "r.DOCX", f"<w:p>{edited}</w:p>{table}<w:p>{run(' ' * 2000)}</w:p>")
    assert text_of(tmp_path / "r.DOCX") == "Guards beat monks\n\nRebels left"
    monkeypatch.setattr(limits, "FILE_BYTES", 1000)
    with pytest.raises(LimitError, match="unpacks to"):
        text_of(tmp_path / "r.DOCX")


@pytest.mark.parametrize(("encoding", "head"), [("utf-8", ""), ("cp1252", "<meta charset=cp1252>")])
def test_a_page_is_read_without_its_markup(tmp_path, encoding, head):
    page = (
        f"<html><head>{head}<script>beat()</script></head><h1>Arrests</h1><p><b>P</b>olice held\n"
        "Jos\xe9 &amp; Ana.<sup>1</sup><ul><li>One<li>Two</ul>"
    )
    (tmp_path / "r.html").write_bytes(page.encode(encoding))
    assert text_of(tmp_path / "r.html") == "Arrests\n\nPolice held Jos\xe9 & Ana.\n\n- One\n\n- Two"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("r.csv", "id,Text\n1,Guards beat monks\n2,Police arrested nuns\n"),
        ("r.csv", "\ufeffid;what happened\r\n1;Guards beat monks\r\n2;Police arrested nuns\r\n"),
        ("r.jsonl", '\n{"id": 1, "body": "Guards beat monks"}\n{"body": "Police arrested nuns"}\n'),
        ("r.jsonl", '{"text": null}\n"Guards beat monks"\n"Police arrested nuns"'),
    ],
)
def test_each_row_is_a_text_of_its_own(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    found = [(e.row, e.actor, e.recipient) for e in nesy.events(tmp_path / name)]
    assert found == [(2, "guards", "monks"), (3, "police", "nuns")]


def test_a_bad_line_does_not_stop_a_file(tmp_path, caplog):
    lines = ['{"text": "Guards beat monks"}', '{"text": "cut off', '{"text": "Men beat boys"}', "}"]
    (tmp_path / "r.jsonl").write_text("\n".join(lines))
    found = [(e.row, e.recipient) for e in nesy.events(tmp_path / "r.jsonl")]
    assert found == [(1, "monks"), (3, "boys")]
    assert "Skipped part of" in caplog.text and "not JSON: 2, 4." in caplog.text


def test_the_text_column_is_never_guessed(tmp_path):
    path = tmp_path / "r.jsonl"
    path.write_text(json.dumps({"title": "A day in May", "story": "Guards beat the monks."}))
    with pytest.raises(LoadError, match=r"title or story.*--column"):
        text_of(path)
    with pytest.raises(LoadError, match="Did you mean story"):
        text_of(path, "storey")
    assert text_of(path, "Story") == "Guards beat the monks."


def test_a_bad_file_does_not_stop_a_folder(tmp_path):
    files = {"a.docx": b"no zip", "b.txt": b"caf\xe9", "c.jsonl": b"{", "d.txt": b"Men beat boys."}
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    reading = nesy.parse([tmp_path, tmp_path / "d.txt"])
    assert [fact.args[2:] for fact in reading.facts if fact.name == "event"] == [("men", "boys")]
    reasons = ["cannot be read as DOCX", "not UTF-8", "not JSON"]
    assert all(map(str.__contains__, map(str, reading.unread), reasons))
    assert reading.summary().endswith("Files skipped, in whole or in part: 3.")
    with pytest.raises(LoadError, match="not UTF-8"):
        nesy.parse(tmp_path / "b.txt")
    with pytest.raises(NesyError, match="a list of Paths"):
        nesy.parse(["Men beat boys."])
