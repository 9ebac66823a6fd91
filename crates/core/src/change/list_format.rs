/// Formats `names` as "a", "a and b" or "a, b, c and 4 more".
pub fn format_list<S: AsRef<str>>(names: &[S]) -> String {
    const MAX_LISTED_NAMES: usize = 4;
    let mut listed_names: Vec<String> =
        names.iter().take(MAX_LISTED_NAMES).map(|name| name.as_ref().into()).collect();
    let last = listed_names
        .pop()
        .filter(|_| names.len() <= MAX_LISTED_NAMES)
        .unwrap_or_else(|| format!("{} more", names.len() - listed_names.len()));
    if listed_names.is_empty() { last } else { format!("{} and {last}", listed_names.join(", ")) }
}
