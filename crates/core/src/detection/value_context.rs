/// The field of a server entry that contains a string.
#[derive(Clone, Copy)]
pub enum ValueContext<'a> {
    /// `command`, which may be a whole command line.
    Command,
    /// An item of `args` or another array, with the previous item.
    Argument { previous: Option<&'a str> },
    /// The `url` field.
    Url,
    /// The value of an env variable, header, auth field or any other key.
    Named(&'a str),
}
