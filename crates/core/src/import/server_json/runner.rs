//! Separates the runner's options from the server's in a listing's `runtimeArguments`.
//!
//! Publishers also list server options there, which npx would silently consume if they preceded the package.

use serde_json::Value;

use super::fields::get_string;

/// The option names of a package runner, as space-separated lists.
struct RunnerOptions {
    switches: &'static str,
    with_value: &'static str,
}

const NPX: RunnerOptions = RunnerOptions {
    switches: "-y --yes --no --no-install -q --quiet --silent --offline --prefer-offline --prefer-online \
        --ignore-scripts --legacy-peer-deps --ignore-existing",
    with_value: "-p --package -c --call --registry --cache --userconfig --prefix --node-options --loglevel --allow-scripts",
};
const UVX: RunnerOptions = RunnerOptions {
    switches: "-q --quiet --isolated --refresh --reinstall -U --upgrade -n --no-cache --offline --native-tls \
        --system-certs --no-index --no-build --no-config --no-progress --no-env-file --managed-python \
        --no-managed-python --no-python-downloads --compile-bytecode",
    with_value: "--from -w --with --with-editable --with-requirements -p --python --index --default-index -i \
        --index-url --extra-index-url --index-strategy -f --find-links --constraints --overrides --env-file \
        --prerelease --resolution --exclude-newer --refresh-package --cache-dir --link-mode --keyring-provider \
        --python-preference --python-platform --allow-insecure-host --torch-backend --directory",
};
const DNX: RunnerOptions = RunnerOptions {
    switches: "-y --yes --prerelease --allow-roll-forward --ignore-failed-sources --no-http-cache --interactive",
    with_value: "--source --add-source --configfile --version --verbosity",
};
const DOCKER: RunnerOptions = RunnerOptions {
    switches: "-i --interactive -t --tty -it -d --detach --rm --init --read-only --privileged -P --publish-all -q \
        --quiet --no-healthcheck --oom-kill-disable --sig-proxy --use-api-socket",
    with_value: "-e --env --env-file -v --volume --volumes-from --volume-driver --mount --tmpfs -p --publish \
        --expose --network --net --network-alias --add-host --dns --dns-option --dns-search --domainname -h \
        --hostname --ip --ip6 --link --mac-address --name -l --label --label-file --annotation -u --user \
        --group-add --userns -w --workdir --entrypoint --pull --platform --runtime --isolation --restart \
        --cap-add --cap-drop --security-opt --device --device-cgroup-rule --gpus --ipc --pid --uts --cgroupns \
        --cgroup-parent --sysctl --ulimit --pids-limit -m --memory --memory-reservation --memory-swap \
        --memory-swappiness --shm-size --cpus -c --cpu-shares --cpu-period --cpu-quota --cpuset-cpus \
        --cpuset-mems --blkio-weight --oom-score-adj --storage-opt --log-driver --log-opt --stop-signal \
        --stop-timeout --health-cmd --health-interval --health-retries --health-timeout --health-start-period \
        -a --attach --cidfile",
};

/// Partitions `arguments` into package runner arguments and server arguments. `is_package` matches the
/// package argument.
pub fn partition_arguments<'a>(
    command: &str,
    arguments: impl Iterator<Item = &'a Value>,
    is_package: impl Fn(&str) -> bool,
) -> (Vec<&'a Value>, Vec<&'a Value>) {
    let options = match command {
        "npx" => NPX,
        "uvx" => UVX,
        "dnx" => DNX,
        _ => DOCKER,
    };
    let is_in = |list: &str, name: &str| list.split(' ').any(|option| option == name);
    let (mut expects_value, mut has_source, mut is_after_package) = (false, false, false);
    arguments.partition(|argument| {
        let option = get_string(argument, "name").filter(|_| argument["type"] != "positional");
        let value = get_string(argument, "value").or(get_string(argument, "default"));
        let word = option.or(value).unwrap_or_default();
        if is_after_package {
            return false;
        }
        if std::mem::take(&mut expects_value) {
            return true;
        }
        if !word.starts_with('-') {
            // After `--from PACKAGE`, the first positional argument is the program.
            is_after_package = is_package(word) || has_source && !word.is_empty();
            return is_after_package || command == "docker" && word == "run";
        }
        let name = word.split(['=', ' ']).next().unwrap_or(word);
        let is_number = argument["format"] == "number" || value.is_some_and(|it| it.parse::<u16>().is_ok());
        let is_port = name == "-p" && is_number && command != "docker";
        let takes_value = is_in(options.with_value, name) && !is_port;
        expects_value = takes_value && option.is_none() && name == word;
        has_source |=
            takes_value && matches!((command, name), ("uvx", "--from") | ("npx", "-p" | "--package"));
        takes_value || is_in(options.switches, name)
    })
}
