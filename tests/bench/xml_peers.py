"""The keys that other people's readers find in an export, as JSON: python xml_peers.py FORMAT FILE

It runs in their environment, so it imports nothing of Quizwright's.
"""

import json
import logging
import sys
from io import BytesIO
from zipfile import ZipFile

from moodle_xml_parser.parser import parse_file
from pyslet.imscpv1p2 import ManifestDocument
from pyslet.qtiv1 import common, item
from pyslet.qtiv1.xml import QTIDocument as Qti12
from pyslet.qtiv2.interactions import SimpleChoice
from pyslet.qtiv2.xml import QTIDocument as Qti21


def parsed(document, content):
    document.read(src=BytesIO(content))
    return document.root


def within(element, kind):
    return list(element.find_children_depth_first(kind))


def listed(path, kind):
    archive = ZipFile(path)
    resources = parsed(ManifestDocument(), archive.read("imsmanifest.xml")).Resources.Resource
    return [archive.read(str(resource.File[0].href)) for resource in resources if resource.type == kind]


def qti12(path):
    [quiz] = listed(path, "imsqti_xmlv1p2")
    for each in parsed(Qti12(), quiz).Assessment.SectionMixin[0].SectionItemMixin:
        tests = [
            test for rule in within(each, item.RespCondition) if rule.SetVar for test in within(rule, common.VarEqual)
        ]
        wanted = [test.get_value() for test in tests if not isinstance(test.parent, common.Not)]
        options = [
            label.ident for choice in within(each, item.RenderChoice) for label in within(choice, item.ResponseLabel)
        ]
        yield sorted(map(options.index, wanted)) if options else "".join(wanted)


def qti21(path):
    for content in listed(path, "imsqti_item_xmlv2p1"):
        root = parsed(Qti21(), content)
        correct = root.ResponseDeclaration[0].CorrectResponse
        wanted = [value.get_value() for value in correct.ValueElement] if correct else []
        options = [choice.identifier for choice in within(root, SimpleChoice)]
        yield sorted(map(options.index, wanted)) if options else "".join(wanted)


def moodle(path):
    """This reader knows only multichoice."""
    for question in parse_file(path)["multichoice"]:
        yield [at for at, option in enumerate(question.options) if option.score_fraction > 0]


if __name__ == "__main__":
    # pyslet warns of each text that is not a whole HTML page.
    logging.disable(logging.WARNING)
    format, path = sys.argv[1:]
    json.dump(list({"qti12": qti12, "qti21": qti21, "moodle": moodle}[format](path)), sys.stdout)
