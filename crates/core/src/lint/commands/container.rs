//! Parses the options of `docker run` and its equivalents.

use super::{Command, Word};
use crate::command_line::program::find_image_index;

pub struct ContainerRun<'c, 'a> {
    pub options: Vec<ContainerOption<'c, 'a>>,
    /// The index in `Command::args` of the image, the container or the service.
    pub image_index: usize,
}

pub struct ContainerOption<'c, 'a> {
    /// The long name if there is one, such as `--volume` for `-v`.
    pub name: &'c str,
    /// Empty for a flag without a value.
    pub value: &'c str,
    /// The word that contains `value`, or else the flag.
    pub word: &'c Word<'a>,
    /// The word that contains the name.
    flag: &'c Word<'a>,
}

/// Returns `None` unless `command` creates or enters a container.
pub fn parse_container_run<'c, 'a>(command: &'c Command<'a>) -> Option<ContainerRun<'c, 'a>> {
    let program = command.program.strip_suffix("-compose").unwrap_or(&command.program);
    if !matches!(program, "docker" | "podman" | "nerdctl" | "finch") {
        return None;
    }
    let args = &command.args;
    let mut index = args.iter().position(|it| matches!(&*it.text, "run" | "create" | "exec"))? + 1;
    let mut options = Vec::new();
    while let Some(word) = args.get(index).filter(|it| it.text.starts_with('-')) {
        index += 1;
        let (name, attached_value) = split_option(&word.text);
        // An option takes a value if the word after it is not the image.
        let takes_value = || find_image_index(&[name, "image"]).is_none();
        options.push(match (attached_value, args.get(index)) {
            (None, Some(next)) if !next.text.starts_with('-') && takes_value() => {
                index += 1;
                ContainerOption { name, value: &next.text, word: next, flag: word }
            }
            _ => ContainerOption { name, value: attached_value.unwrap_or_default(), word, flag: word },
        });
    }
    Some(ContainerRun { options, image_index: index })
}

/// Splits `--name=value`, `-vVALUE`, `-v=VALUE` or a cluster such as `-itv` into the name and the value.
fn split_option(word: &str) -> (&str, Option<&str>) {
    if word.starts_with("--") {
        return word.split_once('=').map_or((word, None), |(name, value)| (name, Some(value)));
    }
    let mut letters = word[1..].trim_start_matches(['i', 't', 'd', 'q', 'P', 'T']).chars();
    let name = match letters.next() {
        Some('v') => "--volume",
        Some('e') => "--env",
        Some(_) => "--other",
        None => return (word, Some("")),
    };
    let value = letters.as_str();
    (name, (!value.is_empty()).then(|| value.strip_prefix('=').unwrap_or(value)))
}

impl<'c, 'a> ContainerOption<'c, 'a> {
    /// Returns the flag and the value, which may be one word. Returns `None` if the flag is in a cluster such
    /// as `-ie`.
    pub fn get_own_words(&self) -> Option<[&'c Word<'a>; 2]> {
        self.flag.text[1..].starts_with(['-', 'e', 'v']).then_some([self.flag, self.word])
    }

    /// Returns the host path or the volume name of `--volume` or `--mount`.
    pub fn get_mount_source(&self) -> Option<&'c str> {
        let value = self.value;
        match self.name {
            "--mount" => value.split(',').find_map(|field| {
                let (key, source) = field.trim_matches(['"', ' ']).split_once('=')?;
                ["source", "src", "volume-opt"].iter().any(|it| it.eq_ignore_ascii_case(key)).then_some(())?;
                if key == "volume-opt" { source.strip_prefix("device=") } else { Some(source) }
                    .filter(|source| source.contains(['/', '\\', '$', '~', '%', '.']))
            }),
            "--volume" => {
                // The colon of a drive letter or of `${env:NAME}` is no separator.
                let is_separator = |offset: &usize| {
                    let before = &value[..*offset];
                    let is_drive = *offset == 1 && before != "/" && before != "~" && before != ".";
                    !is_drive && !before.ends_with("${env") && !before.ends_with("$env")
                };
                value.match_indices(':').map(|(offset, _)| offset).find(is_separator).map(|end| &value[..end])
            }
            _ => None,
        }
    }
}
