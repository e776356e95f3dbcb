"""Compares `mutarena check --json` with PlantUML's own parser.

Usage: plantuml.py MUTARENA OURS PUBLIC. Every diagram below the folders in OURS (comma-separated) must render.
One below PUBLIC may be too new for the installed PlantUML, and is then named.
"""

import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

KINDS = {
    "StateDiagram": "state",
    "SequenceDiagram": "sequence",
    "ClassDiagram": "class",
    "ActivityDiagram": "activity",
    "ActivityDiagram3": "activity",
    "DescriptionDiagram": "usecase",
}


def main():
    mutarena, ours, public = sys.argv[1:]
    with tempfile.TemporaryDirectory() as scratch:
        own = [path for folder in ours.split(",") for path in files(Path(folder), Path(scratch))]
        theirs = read_with_plantuml(own + files(Path(public), None))
        compared, failures = 0, []
        for path, diagrams in theirs.items():
            if any(kind not in KINDS for kind, _ in diagrams):
                print(f"PlantUML cannot read {path}")
                failures += [f"{path} does not render"] * (Path(path) in own)
                continue
            # A subject's files only make sense together.
            whole = Path(path).parent if Path(path).parent.name == "models" else path
            output = subprocess.run([mutarena, "check", "--json", whole], capture_output=True, text=True)
            if output.returncode != 0:
                failures.append(output.stderr)
                continue
            read = [diagram for diagram in json.loads(output.stdout)["diagrams"] if diagram["file"] == path]
            for (kind, facts), diagram in zip(diagrams, read, strict=True):
                compared += 1
                failures += [f"{path}: {difference}" for difference in differences(kind, facts, diagram, path)]
    print(*failures, f"{compared} diagrams compared, {len(failures)} differences", sep="\n")
    sys.exit(bool(failures) or compared == 0)


def files(folder, scratch):
    """With `scratch`, also each PlantUML block of the Markdown files, written there."""
    found = sorted(path for path in folder.rglob("*") if path.suffix in (".puml", ".plantuml", ".pu"))
    for page in sorted(folder.glob("*.md")) if scratch else []:
        for number, block in enumerate(re.findall(r"```plantuml[^\n]*\n(@startuml[^…`]*)```", page.read_text(), re.S)):
            found.append(scratch / f"{page.stem}-{number}.puml")
            found[-1].write_text(block)
    return found


def read_with_plantuml(paths):
    java = ["java", "-Djava.awt.headless=true", "-Dfile.encoding=UTF-8", "-cp", "/usr/share/plantuml/plantuml.jar"]
    output = subprocess.check_output([*java, Path(__file__).with_name("ReadPlantUml.java"), *paths], text=True)
    found = {}
    for what, *fields in (line.split("\t") for line in output.splitlines()):
        if what == "diagram":
            facts = {"node": [], "link": [], "message": [], "action": []}
            found.setdefault(fields[0], []).append((fields[1], facts))
        else:
            facts[what].append(fields)
    return found


def letters(*texts):
    """What a label says, without markup, punctuation or the order of its parts."""
    return "".join(sorted(re.sub(r"</?(b|i|u|color|size)\b[^>]*>|\W", "", "".join(texts))))


def differences(kind, facts, diagram, path):
    if KINDS[kind] != diagram["kind"]:
        return [f"PlantUML reads a {kind}, and we a {diagram['kind']} diagram"]
    nodes = lambda *types: [node for node in facts["node"] if node[1] in types]
    notes = {name for name, _, _ in nodes("NOTE", "TIPS")}
    links = [link for link in facts["link"] if not notes & set(link[:2])]
    label = lambda arrow: letters(*(arrow.get(part, "") for part in ("event", "guard", "action")))
    if kind == "StateDiagram":
        name = lambda code: "[]" if code.startswith("*") or code.endswith("]") else code
        states = {code for code, type, _ in facts["node"] if name(code) == code and type not in ("NOTE", "CONCURRENT_STATE")}
        arrows = [arrow for arrow in diagram["transitions"] if arrow.get("kind") != "internal"]
        pairs = [
            # We read `onentry: ...` in a state's braces as its author meant it.
            (states - {"onentry"}, diagram["states"]),
            ([(name(a), name(b), letters(text)) for a, b, text in links], [(name(a["from"]), name(a["to"]), label(a)) for a in arrows]),
        ]
    elif kind == "SequenceDiagram":
        # PlantUML draws each `return` as a message, which our list leaves out.
        lines = Path(path).read_text().splitlines()
        returns = sum(bool(re.match(r"\s*return\b", line)) for line in lines)
        theirs = [(a, b, letters(text)) for a, b, text in facts["message"]]
        ours = [(arrow["from"], arrow["to"], label(arrow)) for arrow in diagram["messages"]]
        rest = iter(theirs)
        pairs = [([len(theirs) - returns], [len(ours)]), ([], [message for message in ours if message not in rest])]
    elif kind == "ActivityDiagram3":
        pairs = [([letters(text) for text, in facts["action"]], map(letters, diagram["activities"]))]
    elif kind == "ActivityDiagram":
        pairs = [
            ([letters(title) for _, _, title in nodes("ACTIVITY")], map(letters, diagram["activities"])),
            ([letters(text) for _, _, text in links], map(label, diagram["transitions"])),
        ]
    elif kind == "DescriptionDiagram":
        pairs = [([len(nodes("USECASE"))], [len(diagram["usecases"])])]
    else:
        # A name that only a link mentions is no declaration.
        drawn = {code for code, type, _ in facts["node"] if type not in ("NOTE", "PACKAGE", "OBJECT", "TIPS")}
        pairs = [([], set(diagram["classes"]) - drawn), ([len(nodes("OBJECT"))], [len(diagram["objects"])])]
    counted = [(Counter(theirs), Counter(ours)) for theirs, ours in pairs]
    return [f"only PlantUML has {list(a - b)}, only we have {list(b - a)}" for a, b in counted if a != b]


main()
