//! LaTeX, for pdfLaTeX with booktabs and graphicx, in which users' text stays text.

use crate::document::{Chapter, Exhibit, Report};
use crate::sheet::Entry;

/// A float cannot break across pages, so a longer table becomes several.
const ROWS_ON_A_PAGE: usize = 36;

const PREAMBLE: &str = r"\documentclass{article}
\usepackage[T1]{fontenc}
\usepackage[margin=2cm]{geometry}
\usepackage{booktabs,graphicx}
";

fn text(text: &str) -> String {
    let mut escaped = String::new();
    for letter in text.chars() {
        escaped += &match letter {
            '#' | '$' | '%' | '&' | '_' | '{' | '}' => format!(r"\{letter}"),
            // After the end of a row, `[` and `*` would be its options; `-` joins into dashes.
            '[' | ']' | '*' | '-' => format!("{{{letter}}}"),
            '\\' => r"\textbackslash{}".into(),
            '^' => r"\textasciicircum{}".into(),
            '~' => r"\textasciitilde{}".into(),
            '`' => r"\textasciigrave{}".into(),
            '<' => r"\textless{}".into(),
            '>' => r"\textgreater{}".into(),
            '|' => r"\textbar{}".into(),
            '"' => r"\textquotedbl{}".into(),
            '±' => r"$\pm$".into(),
            '−' => "$-$".into(),
            'γ' => r"$\gamma$".into(),
            _ if letter.is_whitespace() || letter.is_control() => " ".into(),
            'Ħ' | 'ħ' | 'ĸ' | 'Ŀ' | 'ŀ' | 'ŉ' | 'Ŧ' | 'ŧ' => code_point(letter),
            '!'..='ž' | '‘' | '’' | '“' | '”' | '–' | '—' | '…' => letter.into(),
            _ => code_point(letter),
        };
    }
    escaped
}

/// pdfLaTeX stops at a letter that its fonts lack.
fn code_point(letter: char) -> String {
    format!("{{[U+{:04X}]}}", u32::from(letter))
}

/// A heading in short lines, so that a column is no wider than its numbers need.
fn heading(title: &str, is_text: bool) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in title.split_whitespace() {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() < 14 => line.extend([" ", word]),
            _ => lines.push(word.into()),
        }
    }
    let lines = Vec::from_iter(lines.iter().map(|line| text(line)));
    format!(r"\shortstack[{}]{{{}}}", if is_text { 'l' } else { 'r' }, lines.join(r"\\"))
}

/// One or more `table` floats.
pub fn table(chapter: &Chapter, exhibit: &Exhibit) -> String {
    let sheet = &exhibit.sheet;
    let kind = |column| match (sheet.is_text(column), sheet.is_prose(column)) {
        (_, true) => "p{7cm}",
        (true, _) => "l",
        _ => "r",
    };
    let kinds: String = (0..sheet.header.len()).map(kind).collect();
    let header =
        sheet.header.iter().enumerate().map(|(at, title)| heading(title, sheet.is_text(at)));
    let header = Vec::from_iter(header).join(" & ");

    // A table is copied into a paper alone, without the report's first lines.
    let spread = format!(" Each figure is the mean over seeds, and {}.", sheet.spread.explained());
    let note = text(&(exhibit.note.clone() + if sheet.has_margins() { &spread } else { "" }));

    let float = |(part, rows): (usize, &[Vec<_>])| {
        let line = |(at, row): (usize, &Vec<Entry>)| {
            let is_ruled = at > 0 && sheet.begins_group(part * ROWS_ON_A_PAGE + at);
            let cells = Vec::from_iter(row.iter().map(|entry| text(&entry.shown())));
            format!("{}{} \\\\\n", if is_ruled { "\\midrule\n" } else { "" }, cells.join(" & "))
        };
        let lines: String = rows.iter().enumerate().map(line).collect();
        let title = text(&format!("{}: {}", exhibit.title, chapter.title));
        let caption = match part {
            0 => format!(
                "\\caption{{{title}. {note}}}\n\\label{{tab:{}-{}}}",
                chapter.id, exhibit.id
            ),
            _ => format!("\\caption{{{title}, continued.}}"),
        };
        format!(
            "\\begin{{table}}[htbp]\n\\centering\\small\n\
             \\resizebox{{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}}{{!}}{{%\n\
             \\begin{{tabular}}{{{kinds}}}\n\\toprule\n{header} \\\\\n\\midrule\n{lines}\
             \\bottomrule\n\\end{{tabular}}}}\n{caption}\n\\end{{table}}\n"
        )
    };
    sheet.rows.chunks(ROWS_ON_A_PAGE).enumerate().map(float).collect()
}

/// A whole document with the findings and the tables. LaTeX does not read SVG.
pub fn report(report: &Report) -> String {
    let mut document = format!(
        "{PREAMBLE}\\title{{{}}}\n\\author{{}}\n\\date{{}}\n\\begin{{document}}\n\\maketitle\n{}\n",
        text(&report.title),
        text(&report.notice)
    );
    for chapter in report.all_chapters() {
        document += &format!("\n\\section{{{}}}\n{}\n", text(&chapter.title), text(&chapter.lead));
        for topic in chapter.topics.iter().filter(|topic| !topic.findings.is_empty()) {
            let items = topic.findings.iter().map(|line| format!("\\item {}\n", text(line)));
            document += &format!(
                "\n\\subsection{{{}}}\n\\begin{{itemize}}\n{}\\end{{itemize}}\n",
                text(topic.title),
                items.collect::<String>()
            );
        }
        for exhibit in chapter.exhibits().filter(|exhibit| exhibit.svg.is_none()) {
            document += &format!("\\input{{{}/{}}}\n", chapter.id, exhibit.id);
        }
        document += "\\clearpage\n";
    }
    document + "\\end{document}\n"
}
