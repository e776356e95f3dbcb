//! What Markdown files read as.

use crate::model::read::outline::check;

#[test]
fn fenced_diagrams_keep_their_lines_and_take_their_headings() {
    let text = "# Door\n\n```mermaid\nstateDiagram\na --> b\n```\n\n````text\n```mermaid\nstateDiagram\nx --> y\n```\n````\n
## `Lock`\n\n> - item\n>   ~~~ PlantUML\n>   [*] --> c\n>   c ?? d\n>   ~~~\n\n```{mermaid}\nstateDiagram\ne --> f\n```";
    let expected = [
        "state Door",
        "a -> b",
        "state Lock",
        "[*] -> c",
        "state Lock 2",
        "e -> f",
        "Error 20: cannot read this line of a state diagram",
    ];
    check("a.md", text, &expected);
    check("a.md", &text.replace('\n', "\r\n"), &expected);
}

#[test]
fn a_lone_diagram_is_named_after_its_file() {
    check("door.md", "# States\n```mermaid\nstateDiagram\na --> b\n```", &["state door", "a -> b"]);
}

#[test]
fn a_use_case_may_have_a_heading_for_each_field() {
    let text = "# Library\n## UC-01: Borrow\n**Actor:** Reader\n### Preconditions\n- `loans < 3`\n### Variables
- in: card\n- **out:** loan, date\n### Main flow\n1. `scan`\n1. The desk checks\n   the card\n1. lend\n### Alternate flows
#### A1 Card expired (at step 2)\n1. renew\n2. Resume at step 2.\n#### Quit\nAt any time.\n1. leave\n2. The use case ends.
### Postcondition\nNone\n## Renew\nIncludes: UC-01 Borrow\n\nBasic flow:\n1. extend";
    let expected = [
        "usecase a",
        "actor Reader [0]",
        "case Borrow: scan, The desk checks the card, lend",
        "pre loans < 3",
        "in card",
        "out loan, date",
        "after [1] if A1 Card expired (at step 2): renew then 1",
        "after [0, 1, 2] if Quit: leave",
        "case Renew: extend",
        "includes 0",
    ];
    check("a.md", text, &expected);
}

#[test]
fn extensions_may_be_numbered_after_their_steps() {
    let text = "Use case: Pay\n\n**Main success scenario**\n\n1. insert\n2. confirm\n3. print\n\n**Extensions**\n
- 1a. Card unreadable:\n  - 1a1. eject\n  - 1a2. Go back to step 1\n- 2-3a. No power\n  1. beep\n- *a. Cancelled\n- 7a. Late";
    let expected = [
        "usecase a",
        "case Pay: insert, confirm, print",
        "after [0] if Card unreadable: eject then 0",
        "after [1, 2] if No power: beep",
        "after [0, 1, 2] if Cancelled",
        "Error 17: the main flow has no step 7",
    ];
    check("a.md", text, &expected);
}

#[test]
fn a_use_case_may_be_a_table() {
    let text =
        "| Name | UC-02. Search |\n|---|---|\n| Precondition | No |\n| Main sequence | 1. ask<br>2. list |
| Errors | 2. If nothing is found, return to step 1.<br>1. At any time, cancel |\n| Postcondition | shown |\n
### Variables\n| Name | Direction |\n|--|--|\n| words | inner |\n| link | Out |";
    let expected = [
        "usecase a",
        "case Search: ask, list",
        "post shown",
        "out link",
        "inner words",
        "after [1] if If nothing is found, return to step 1. then 0",
        "after [0, 1] if At any time, cancel",
    ];
    check("a.md", text, &expected);
}

#[test]
fn a_use_case_may_be_a_list_of_fields_with_a_line_for_each_flow() {
    let text = "### Use Case: Pay\n- **Main flow:**\n  1. insert\n  2. pay\n- **Alternative flows:**
  - **AF-1: Wrong sum** -- At step 2, correct it. The flow continues at step 2.\n  - 1e. Jammed: call staff\n- **Status:** Draft";
    let wrong = "after [1] if AF-1: Wrong sum: At step 2, correct it. The flow continues at step 2. then 1";
    check("a.md", text, &["usecase a", "case Pay: insert, pay", wrong, "after [0] if Jammed: call staff"]);
}

#[test]
fn a_flow_that_does_not_say_where_it_starts_gets_a_warning() {
    let warning = "Warning 5: assumed that this flow leaves the main flow after its first step";
    check(
        "a.md",
        "# Pay\n## Main flow\n1. pay\n## Alternate flows\n- No money",
        &["usecase a", "case Pay: pay", "after [0] if No money", warning],
    );
}

#[test]
fn prose_is_no_model() {
    check("a.md", "# Notes\n## Main flow\nSee ```mermaid above.", &["Error 0: found no diagram in `a.md`"]);
}

#[test]
fn headings_may_be_underlined_and_steps_may_start_anywhere_and_run_on() {
    let text = "Pay\n===\nMain flow\n---\n3. insert\n\t1. the card\n4. confirm\n\nExtensions\n---\n- Jammed at step 4\n  - call\n    staff
  - Continue to wait\n- Late at step 3\n\nPrint\n===\n## 2.1 Main flow\n1. print\n## Notes on it\n1. none of this";
    let expected = [
        "usecase a",
        "case Pay: insert 1. the card, confirm",
        "after [1] if Jammed at step 4: call staff, Continue to wait",
        "after [0] if Late at step 3",
        "case Print: print",
    ];
    check("a.md", text, &expected);
}

#[test]
fn a_second_name_starts_another_use_case_and_mistakes_in_fields_are_reported() {
    let text =
        "Name: 3D print\nVariables: card\nMain flow:\n1. a\n\nName: Renew\nIncludes: Pay\nMain flow:\n1. b";
    let expected = [
        "usecase a",
        "case 3D print: a",
        "case Renew: b",
        "Error 2: cannot tell whether these variables are `in`, `out` or `inner`",
        "Error 7: this file describes no use case `Pay`",
    ];
    check("a.md", text, &expected);
}

#[test]
fn a_diagram_takes_a_heading_that_names_a_class_and_prose_before_it_is_read() {
    let text = "# Pay\nMain flow:\n1. pay\n# Door\n```mermaid\nclassDiagram\nclass Door\n```\n```\n@startuml\n[*] --> A\n@enduml\n```";
    check(
        "a.md",
        text,
        &["class Door", "Class Door", "state Door", "[*] -> A", "usecase a", "case Pay: pay"],
    );
}
