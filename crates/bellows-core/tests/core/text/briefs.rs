use bellows_core::ids::AgentName;
use bellows_core::text::{BriefText, read_brief, title_of};

use super::{check, check_all, crew};

fn brief(text: &str) -> BriefText {
    read_brief(text, &crew())
}

fn criteria(text: &str) -> String {
    brief(text).criteria.join("; ")
}

fn items(text: &str) -> String {
    criteria(&format!("## Done means\n{text}"))
}

#[test]
fn only_the_named_sections_hold_criteria() {
    check_all(
        criteria,
        "a".into(),
        &[
            "###### 🎯 *Definition of done* (v2):\n- a",
            "\u{FEFF}__Done means__:\n- a",
            "DONE MEANS\n===\n- a",
            "Intro\nAcceptance criteria: (draft)\n- a",
            "Done means\n---\n- a",
            "- x\n\nDone means\n- a",
        ],
    );
    check_all(
        criteria,
        String::new(),
        &[
            "",
            "- a",
            "## Acceptance criteria ideas\n- a",
            "## Done means\n## Steps\n- a",
            "> ## Done means\n- a",
            "- Done means\n- a",
            "```\n## Done means\n- a\n```",
            "## ~~Done means~~\n- a",
        ],
    );
}

#[test]
fn a_section_ends_by_the_rank_of_what_opened_it() {
    check_all(
        criteria,
        "a".into(),
        &[
            "## Done means\n- a\n#### Out of scope\n- b",
            "## Done means\n- a\nOut of scope:\n- b",
            "## Done means\n- a\n\nOut-of-scope:\n- b",
            "## Done means\n- a\n# Notes\n- b",
            "## Done means\n- a\n\u{1B}[1m## Out of scope\u{1B}[0m\0\n- b",
            "## Done means\n- a\n\nNotes\n-----\n- b",
            "**Done means**\n- a\n**Notes**:\n- b",
            "Done means\n- a\n###### Notes\n- b",
            "# Done means\n- a\n---\n- b",
            "## Done means\n- a\n\n* * *\n- b",
            "# Done means\nAC-1 a\n---\n- b",
        ],
    );
    check_all(
        criteria,
        "a; b".into(),
        &[
            "## Done means\n- a\n### Files\n- b",
            "## Done means\n- a\n**Phone**\n- b",
            "# Done means\n- a\n\nPhone\n-----\n- b",
            "**Done means**\n- a\n\n**On** the **phone**\n- b",
            "Done means\nThese hold:\n- a\n\nAnd also:\n- b",
            "Done means\n- a\n# Notes\n- x\n# Done means\n- b",
        ],
    );
}

#[test]
fn top_level_items_are_counted_in_every_form() {
    check_all(
        items,
        "a; b".into(),
        &[
            "+ a\n• b",
            "7) a\n7. b",
            "1\\. a\n\n2\\. b",
            "- [x] a\n- [ ] b",
            " 9. a\n10. b",
            "  - a\n  - b",
            "AC1 – a\n\n**AC-22**: b",
            "1. a\n  - x\n\n    - y\n2. b",
            "- a\n\t- x\n- b",
            "- a\n\n  more\n\n  AC-9 x\n- b",
            "- a\n  ```\n  - x\n  ```\n- b",
            "-\n- a\n- [ ]\n- ~~x~~\n- AC-3:\n- b",
            "+++ More\n- a\n+++\n- b",
            "- a\nbuilder: flint\n- b\n- Builder: ember",
            "- a\n> - x\n- b <!-- x -->",
            "Test | Criterion\n-|-\nx | **a**\ny | \nz | AC-2: b",
        ],
    );
    assert_eq!(brief("Out of scope\n- a\n  - x\n- b").out_of_scope, ["a", "b"]);
}

#[test]
fn a_criterion_is_plain_text() {
    check(
        items,
        &[
            ("- [ ] **AC-1 —** _a_ `b_c` [d](<e f>) <https://g.h>", "a b_c d https://g.h"),
            ("- a\nb\n    c", "a b c"),
            ("- **a\n  b** c", "a b c"),
            ("- \\*a\\* \\~\\~b\\~\\~ \\<!-- c --> 2 * 3", "*a* ~~b~~ <!-- c --> 2 * 3"),
            ("- <Button> in __init__.py shows ✅", "<Button> in __init__.py shows ✅"),
            ("1. 2 rows\n\nProse", "2 rows"),
            ("| Criterion |\n|-|\n| a \\| b |", "a | b"),
        ],
    );
}

#[test]
fn details_change_with_the_meaning_and_not_with_the_markup() {
    let details = |text: &str| brief(&format!("Done means\n{text}")).details;
    check_all(
        details,
        vec!["a b\nc_d\ne\nf()".to_owned()],
        &[
            "- [ ] a b\n  - [ ] c_d\n\n  e\n  ```\n  f()\n  ```",
            "1. [X] a\n   **b**\n\n   * [x] c\\_d\n\n   e\n\n   ~~~js\n   f()\n   ~~~",
        ],
    );
}

#[test]
fn only_a_builder_line_chooses_the_builder() {
    let builder = |text: &str| brief(text).builder;
    check_all(
        builder,
        Some(AgentName::new("flint")),
        &["* **Builder**: `FLINT`", "a\nbuilder:flint\nb"],
    );
    check_all(
        builder,
        None,
        &[
            "builder: gauge",
            "builder: flint or ember",
            "The builder: flint",
            "reviewer: flint",
            "> builder: flint",
            "builder: flint\nbuilder: ember",
            "- [ ] builder: flint",
        ],
    );
}

#[test]
fn limits_reach_the_agents() {
    let brief = brief(
        "# Must stay exactly as it is\n- a\n  - b\n# How it is checked\nBy\nhand.\n# Guardrails\n1. c",
    );
    assert_eq!(
        [brief.must_stay, brief.how_checked, brief.guardrails],
        [["a b"], ["By hand."], ["c"]]
    );
}

#[test]
fn listed_files_are_told_from_deletions() {
    let files = |text: &str| {
        let brief = brief(text);
        format!("{} / {}", brief.files.join(" "), brief.deletions.join(" "))
    };
    check(
        files,
        &[
            (
                "## Files to create or change\n- `a.ts`, `b.ts` — use `c.d`\n- src/**/*.ts",
                "a.ts b.ts src/**/*.ts / ",
            ),
            (
                "Files:\n- Delete `a.ts`\n- `b.ts` (delete)\n- c\\_d.ts: remove the flag",
                "c_d.ts / a.ts b.ts",
            ),
            ("Files\n- Remove `flag` from `a.ts`\n- [b.md](http://b.md)\n- None", "a.ts b.md / "),
            ("**Files to remove**\n```\nold/\n```\n**Notes**\n- a.ts", " / old/"),
            (
                "# Files\n| File | Change |\n|-|-|\n| a.ts | edit |\n| b.ts | Delete |",
                "a.ts / b.ts",
            ),
        ],
    );
}

#[test]
fn a_path_is_the_same_however_it_is_typed() {
    check_all(
        |line| brief(&format!("Files\n- {line}")).files,
        vec!["src/my_app.ts".to_owned()],
        &[
            r"src\my_app.ts",
            r"`src\my_app.ts`",
            r"src\\my\_app.ts",
            r"src/my_app.ts\",
            "\"src/my_app.ts\",",
            "“src/my_app.ts”: the \"Save\" button",
            "'src/my_app.ts'",
            "src/my_app.ts:12",
            "`src/my_app.ts:12-20`",
            "[src/my_app.ts#L12](https://example.com)",
        ],
    );
    assert_eq!(brief("Files\n- \"docs/Price list.md\"").files, ["docs/Price list.md"]);
}

#[test]
fn the_title_is_the_first_heading_or_line_and_never_a_sections_name() {
    check(
        title_of,
        &[
            ("builder: flint\n\n# Add `tags` #", Some("Add tags".to_owned())),
            ("<!-- x -->\n\nAdd tags\nsoon", Some("Add tags".to_owned())),
            ("Add tags\n\n## Acceptance criteria\n- a", Some("Add tags".to_owned())),
            ("builder: flint\n## Done means\n- Add tags\n## Notes", Some("Add tags".to_owned())),
            (" \n", None),
        ],
    );
}
