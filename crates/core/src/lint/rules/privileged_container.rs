use crate::lint::commands::container::{ContainerOption, parse_container_run};
use crate::lint::rule::{Rule, RuleCheck};
use crate::lint::rule_id::{RuleId, RuleSet};
use crate::lint::{EntryContext, FindingReporter};

pub const RULE: Rule = Rule {
    id: RuleId::PrivilegedContainer,
    explanation: "A container in a shared project file is not isolated from the host. The rule finds \
        `--privileged`, a host namespace such as `--pid host` or `--network host`, a capability such as \
        `SYS_ADMIN`, a disabled security profile, and a disk or memory device. The fix removes the option, \
        except the host's network and a device, without which the server cannot do its work.",
    portable: true,
    suppressed_by: RuleSet::EMPTY,
    check: RuleCheck::Entry(check_entry),
};

const CAPABILITIES: [&str; 7] =
    ["all", "sys_admin", "sys_module", "sys_ptrace", "sys_rawio", "dac_read_search", "bpf"];
const DEVICE_PREFIXES: [&str; 7] =
    ["/dev/sd", "/dev/vd", "/dev/xvd", "/dev/nvme", "/dev/disk", "/dev/mapper", "/dev/mem"];

fn check_entry(entry: &EntryContext, report: &mut FindingReporter) {
    for option in entry.get_commands().iter().filter_map(parse_container_run).flat_map(|run| run.options) {
        if let Some(effect) = describe_privilege(&option)
            && entry.is_in_shared_project_file()
        {
            let finding = report.add_warning(&option.word.node.span, format!("`{}` {effect}", option.name));
            // A list of capabilities may include harmless ones.
            let is_needed =
                matches!(option.name, "--network" | "--net" | "--device") || option.value.contains(',');
            let words = option.get_own_words().filter(|_| !is_needed);
            if let Some(edits) = words.and_then(|words| entry.create_argument_removals(&words)) {
                finding.set_unsafe_fix(format!("Remove `{}`", option.name), edits);
            }
        }
    }
}

fn describe_privilege(option: &ContainerOption) -> Option<&'static str> {
    let value = option.value.to_ascii_lowercase();
    Some(match option.name {
        "--privileged" if !matches!(&*value, "false" | "f" | "0") => {
            "gives the container full control of every teammate's machine. Remove it."
        }
        "--network" | "--net" if value == "host" => {
            "is `host`, so the container can reach every local service of a teammate. Remove it, and use `host.docker.internal` for a service on the host."
        }
        "--pid" | "--ipc" | "--uts" | "--userns" | "--cgroupns" if value == "host" => {
            "is `host`, so the container shares that namespace with every teammate's machine. Remove it."
        }
        "--cap-add" if value.split(',').any(|it| CAPABILITIES.contains(&it.trim_start_matches("cap_"))) => {
            "adds a capability that can let the container escape to a teammate's machine. Remove it."
        }
        "--security-opt"
            if value.ends_with("unconfined") || matches!(&*value, "label=disable" | "label:disable") =>
        {
            "turns off a profile that protects a teammate's machine from the container. Remove it."
        }
        "--device" if DEVICE_PREFIXES.iter().any(|it| value.starts_with(it)) => {
            "gives the container a disk or the memory of every teammate's machine. Remove it."
        }
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::lint::test_support::RuleTester;

    fn format_entry(line: &str) -> String {
        let words: Vec<_> = line.split(' ').collect();
        json!({"command": words[0], "args": words[1..]}).to_string()
    }

    #[test]
    fn reports_options_in_each_form_and_behind_wrappers() {
        let tester = RuleTester::for_shared_entries(&RULE);
        for (line, index) in [
            ("docker run -i --privileged image", 2),
            ("podman --remote container run -iu 0 --privileged=true image", 5),
            ("docker run --pid host image", 2),
            ("docker compose run --cap-add=CAP_SYS_ADMIN service", 2),
            ("docker run --security-opt seccomp=unconfined image", 2),
            ("cmd /d /c docker.exe run --net=host image", 4),
            ("wsl -d Ubuntu -- sudo docker run --ipc=host image", 6),
            ("mcpdesk run -- op run -- docker run --privileged image", 7),
        ] {
            tester.assert_warning(&format_entry(line), &format!("/args/{index}"));
        }
        let script = r#"{"command": "sh", "args": ["-ec", "cd a; exec docker run '--privileged' image"]}"#;
        tester.assert_warning(script, "/args/1").assert_no_fix();
        for line in [
            "docker run -i --privileged=false --network team --cap-add NET_BIND_SERVICE image",
            "docker run -i --rm image --privileged",
            "srv run --privileged",
        ] {
            tester.assert_rule_not_triggered(&format_entry(line));
        }
    }

    #[test]
    fn fix_removes_option_and_value() {
        let tester = RuleTester::for_shared_entries(&RULE);
        for (line, pointer, expected) in [
            ("docker run --privileged -i image", "/args/1", "docker run -i image"),
            (
                "mcpdesk run -- docker run --pid host -i image",
                "/args/5",
                "mcpdesk run -- docker run -i image",
            ),
        ] {
            tester.assert_warning(&format_entry(line), pointer).assert_unsafe_fix(&format_entry(expected));
        }
        tester.assert_warning(&format_entry("docker run -i --net host image"), "/args/3").assert_no_fix();
    }
}
