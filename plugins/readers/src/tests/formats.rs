use super::*;

#[test]
fn markdown_becomes_passages_under_their_headings() {
    let text = "Intro\r\n\r\n## Budget\r\nIt is 40.\r\n```\r\n# code\r\n```\r\n# Staff\rSix people.";
    let rows = [
        row![MISSING, 1, "Intro"],
        row!["Budget", 4, "It is 40.\n```\n# code\n```"],
        row!["Staff", 9, "Six people."],
    ];
    assert_eq!(read("a.md", text).1.rows, rows);
    let (summary, tables) = call(json!({"path": "a.md", "search": "budgets"}), text).unwrap();
    assert!(summary.contains("kept 1 of 3 passages") && tables[0].incomplete.is_some());
    assert_eq!(tables[0].rows, rows[1..2]);
}

#[test]
fn a_text_file_is_a_table_only_if_its_lines_are_delimited_alike() {
    for text in ["a\tb\nx\t1\n", "a,b\nx,1\n", "a|b\nx|1\n"] {
        assert_eq!(read("a.txt", text).1.rows, [row!["x", 1]]);
    }
    for text in [
        "\tIndented.\n\tAgain.\n",
        "Well, it rose.\nThen, it fell.\n",
        "Shopping list\nTwo eggs\nSome milk\n",
    ] {
        assert_eq!(read("a.txt", text).1.name, "passages", "{text}");
    }
}

#[test]
fn tabbed_text_can_have_a_workbooks_extension() {
    assert_eq!(read("a.xls", "a\tb\nx\t1\n").1.rows, [row!["x", 1]]);
}

#[test]
fn unreadable_files_name_the_cause() {
    assert!(read_error("a.csv.gz", b"\x1f\x8b\x08").contains("gzip"));
    assert!(read_error("a.xls", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1").contains("damaged"));
    assert!(read_error("a.png", b"\x89PNG\r\n\x1a\n\0\0\0\r").contains("not text"));
    assert!(read_error("a.csv", " \n").contains("empty") && read_error("a.xlsx", "").contains("empty"));
    assert_eq!(read("notes", "Plain.").1.rows.len(), 1);
}

#[test]
fn a_search_that_matches_nothing_widens_and_says_so() {
    let lines =
        "{\"a\": \"Peru\", \"b\": 2019}\n{\"a\": \"Peru\", \"b\": 2020}\n{\"a\": \"Chad\", \"b\": 2020}";
    for (path, file) in [("a.csv", "a,b\nPeru,2019\nPeru,2020\nChad,2020\n"), ("a.jsonl", lines)] {
        for (search, kept, said) in [
            ("peru 2020", 1, "kept 1 of 3 rows"),
            ("peru 1999", 2, "no row has every word of \"peru 1999\", so here are the 2 of 3 rows with any"),
            ("fiji 1999", 3, "no row has any word of \"fiji 1999\", so here are all 3 rows"),
        ] {
            let (text, tables) = call(json!({"path": path, "search": search}), file).unwrap();
            assert!(text.contains(said), "{text}");
            assert_eq!((tables[0].rows.len(), tables[0].incomplete.is_some()), (kept, kept < 3));
        }
    }
    let (text, tables) = call(json!({"path": "a.md", "search": "fiji"}), "# A\nOne.\n# B\nTwo.").unwrap();
    assert!(text.contains("so here are all 2 passages"), "{text}");
    assert_eq!((tables[0].rows.len(), &tables[0].incomplete), (2, &None));
}

#[test]
fn a_content_type_names_the_format_unless_it_is_vague() {
    for (path, content_type, body, table) in [
        ("data", "application/vnd.sdmx.data+csv;version=1.0.0", "a,b\nx,1", "rows"),
        ("data", "text/tab-separated-values", "a\tb\nx\t1", "rows"),
        ("data.txt", "application/json", "[1]", "rows"),
        ("data.csv", "application/octet-stream", "a,b\nx,1", "rows"),
        ("data.csv", "text/html", "a,b\nx,1", "rows"),
        ("data.csv", "text/html", "<p>Sign in, please", "passages"),
        ("data.csv", "text/csv", "<!DOCTYPE html><p>Sign in, please", "passages"),
    ] {
        let (_, tables) = call(json!({"path": path, "type": content_type}), body).unwrap();
        assert_eq!(tables[0].name, table, "{content_type}");
    }
}
