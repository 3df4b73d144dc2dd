//! Linear's issue keys, as they appear in branch names and titles.

/// Each word that has the shape of a key, in upper case and in order.
pub fn issue_keys(text: &str) -> Vec<String> {
    let key = regex!("(?:^|[^A-Za-z0-9])([A-Za-z][A-Za-z0-9]{0,6}-[0-9]{1,9})");
    key.captures_iter(text).map(|found| found[1].to_ascii_uppercase()).collect()
}
