//! A file without some of its rows. All else stays: its other columns, header, encoding and line ends.

use anyhow::Result;
use encoding_rs::{UTF_16BE, UTF_16LE};

use super::{FileReading, ReadOptions, decode, is_json, json};

/// `bytes` are those that gave `read`, and `is_removed` is asked about each of its `places` by index.
/// A JSON file that is not one item a line is written anew, in UTF-8.
pub fn without_rows(
    bytes: &[u8],
    read: &FileReading,
    options: &ReadOptions,
    is_removed: impl Fn(usize) -> bool,
) -> Result<Vec<u8>> {
    let decoded = decode::text(bytes, options.encoding.as_deref())?;
    let (mut starts, last_place) = (read.places.clone(), read.places.last().copied());
    if is_json(&read.name) {
        let lines = (1..).zip(decoded.text.lines()).filter(|(_, line)| !line.trim().is_empty());
        let lines = Vec::from_iter(lines);
        if Some(lines.len()) != last_place
            || lines.len() == 1
            || !lines.iter().all(|line| json::is_one_value(line.1))
        {
            let kept = |item: usize| !read.places.binary_search(&(item + 1)).is_ok_and(&is_removed);
            return Ok(json::retaining(&decoded.text, kept)?.into_bytes());
        }
        starts.iter_mut().for_each(|item| *item = lines[*item - 1].0);
    }

    let mark = encoding_rs::Encoding::for_bom(bytes).map_or(0, |(_, length)| length);
    let [feed, carriage_return] = [b'\n', b'\r'].map(|byte| match decoded.encoding {
        name if name == UTF_16LE.name() => vec![byte, 0],
        name if name == UTF_16BE.name() => vec![0, byte],
        _ => vec![byte],
    });
    let (mut copy, mut line) = (bytes[..mark].to_vec(), 1);
    let mut units = bytes[mark..].chunks(feed.len()).peekable();
    let is_kept = |line: usize| {
        !starts.partition_point(|&start| start <= line).checked_sub(1).is_some_and(&is_removed)
    };
    let mut keeps = is_kept(line);
    while let Some(unit) = units.next() {
        if keeps {
            copy.extend(unit);
        }
        if unit == feed || unit == carriage_return && units.peek() != Some(&&feed[..]) {
            line += 1;
            keeps = is_kept(line);
        }
    }
    Ok(copy)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::table::labelled;

    /// Without the rows whose text is "bad one", and those rows' numbers.
    fn cleaned(name: &str, bytes: &[u8]) -> (Vec<u8>, Vec<usize>) {
        let options = ReadOptions::default();
        let reading = labelled(name, bytes, &options).unwrap();
        let bad = reading.records.iter().filter(|record| record.text.starts_with("bad"));
        let rows = Vec::from_iter(bad.map(|record| record.row));
        (without_rows(bytes, &reading.files[0], &options, |row| rows.contains(&row)).unwrap(), rows)
    }

    #[test]
    fn a_table_keeps_every_other_byte_and_counts_the_rows_that_were_left_out() {
        let kept = [
            "Export\r\n,,\r\nid,text,label\r\n",
            "2,no label,\r\n,,\r\n\r\n3,caf\u{e9} it is,b\r\n",
        ];
        let whole = [kept[0], "1,\"bad\r\none\",a\r\n", kept[1], "4,bad one,b"].concat();
        assert_eq!(cleaned("a.csv", whole.as_bytes()), (kept.concat().into(), vec![0, 4]));
        let utf16 = |text: &str| {
            Vec::from_iter(format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes))
        };
        assert_eq!(cleaned("a.csv", &utf16(&whole)).0, utf16(&kept.concat()));
        let latin = |text: &str| encoding_rs::WINDOWS_1252.encode(text).0.to_vec();
        assert_eq!(cleaned("a.csv", &latin(&whole)).0, latin(&kept.concat()));

        let fasttext = "\u{feff}__label__a bad one\r__label__b a fine one\r";
        assert_eq!(
            cleaned("a.txt", fasttext.as_bytes()).0,
            "\u{feff}__label__b a fine one\r".as_bytes()
        );
    }

    #[test]
    fn json_keeps_its_layout() {
        let [bad, fine] =
            [r#"{"text":"bad one","label":"a"}"#, r#"{"text":"a fine one","label":"b","x":[1]}"#];
        let spaced = r#"{"text": "a fine one", "label": "b", "x": NaN}"#;
        let layouts = [
            (format!("\n{bad}\n\n{spaced}\n"), format!("\n{spaced}")),
            (format!("[{bad},\n{fine}]"), format!("[{fine}]")),
            (
                format!(r#"{{"n":1,"train":[{fine}],"test":[{bad},{fine}]}}"#),
                format!(r#"{{"n":1,"train":[{fine}],"test":[{fine}]}}"#),
            ),
            (
                r#"{"text":["bad one","so so"],"label":[0,1]}"#.into(),
                r#"{"text":["so so"],"label":[1]}"#.into(),
            ),
            (
                r#"{"text":{"7":"bad one","8":"so so"},"label":{"8":1,"7":0}}"#.into(),
                r#"{"text":{"8":"so so"},"label":{"8":1}}"#.into(),
            ),
        ];
        for (whole, expected) in layouts {
            assert_eq!(
                String::from_utf8(cleaned("a.json", whole.as_bytes()).0).unwrap(),
                expected + "\n"
            );
        }
    }
}
