"""The ways in which editors and archivers change an XML bank without changing what it says."""

import re
from io import BytesIO
from zipfile import ZipFile

from lxml import etree

from quizwright.questions.formats import Export, write_bank
from quizwright.questions.formats.archives import zipped


def exported(format, questions):
    """Its files, by name."""
    content = write_bank(format, Export(questions)).content
    if format == "moodle":
        return {"bank.xml": content}
    archive = ZipFile(BytesIO(content))
    return {name: archive.read(name) for name in archive.namelist()}


def as_saved(files, variant):
    """A name and content to import."""
    if variant in ARCHIVES:
        return "BANK.ZIP", zipped(ARCHIVES[variant](files).items())
    changed = [(name, DOCUMENTS[variant](content.decode())) for name, content in files.items()]
    return ("bank.zip", zipped(changed)) if len(changed) > 1 else changed[0]


def saved_as(encoding, label):
    return lambda xml: xml.replace("UTF-8", label, 1).encode(encoding, "xmlcharrefreplace")


def prefixed(xml):
    declared = xml.replace(" xmlns=", " xmlns:q=").replace("<quiz>", '<quiz xmlns:q="urn:quiz">')
    return re.sub(r"<(/?)(?=\w)", r"<\1q:", declared).encode()


def with_cdata(xml):
    root = etree.fromstring(xml.encode())
    for element in root.iter():
        if element.text and "]]>" not in element.text:
            element.text = etree.CDATA(element.text)
    return etree.tostring(root, encoding="utf-8")


def indented(xml):
    """Only between elements that hold no XHTML, where a space would show."""
    names = "question|answer|text|item|material|mattext|respcondition|varequal|field\\w+|value|simpleChoice|resource"
    return re.sub(rf"<(?=(?:{names})[ >])", "\r\n    <", xml).encode()


def shouted(xml):
    xml = re.sub(r"(?<=<)/?\w+| (?:ident|fraction|rcardinality|identifier)=", lambda name: name[0].upper(), xml)
    return re.sub(r'="(?:multichoice|category|html|Set|multiple)"|>false<', lambda word: word[0].upper(), xml).encode()


DOCUMENTS = {
    "byte-order mark": saved_as("utf-8-sig", "UTF-8"),
    "UTF-16": saved_as("utf-16", "UTF-16"),
    "UTF-16 labelled UTF-8": saved_as("utf-16", "UTF-8"),
    "UTF-8 labelled UTF-16": saved_as("utf-8", "utf-16"),
    "UTF-8 labelled Latin-1": saved_as("utf-8", "ISO-8859-1"),
    "Latin-1": saved_as("latin-1", "ISO-8859-1"),
    "Windows-1252": saved_as("cp1252", "windows-1252"),
    "Windows-1252 labelled Latin-1": saved_as("cp1252", "ISO-8859-1"),
    "no declaration": lambda xml: xml.partition("\n")[2].encode(),
    "blank first line": lambda xml: f"\ufeff\n  {xml}".encode(),
    "CRLF": lambda xml: xml.replace("\n", "\r\n").encode(),
    "DOCTYPE": lambda xml: xml.replace("\n", '\n<!DOCTYPE bank SYSTEM "bank.dtd">', 1).encode(),
    "comments": lambda xml: re.sub(r"(?<=\w>)(?=[^<\n])", "<!-- a <question> -->", xml).encode(),
    "no namespace": lambda xml: re.sub(r' xmlns="[^"]*"', "", xml).encode(),
    "namespace prefixes": prefixed,
    "CDATA": with_cdata,
    "indentation": indented,
    "capitals in names": shouted,
}
ARCHIVES = {
    "top folder": lambda files: {"My quiz/": b""} | {f"My quiz/{name}": files[name] for name in files},
    "__MACOSX": lambda files: {f"__MACOSX/._{name.rpartition('/')[2]}": b"\0\5\x16\7" for name in files} | files,
    "capitals in file names": lambda files: {name.upper(): files[name] for name in files},
    "backslashes": lambda files: {f"quiz/{name}".replace("/", "\\"): files[name] for name in files},
    "files in reverse": lambda files: dict(reversed(files.items())),
    "no manifest": lambda files: {name: files[name] for name in files if name != "imsmanifest.xml"},
}
