//! Tests with KeePassXC as the Secret Service, on a private X display and D-Bus session.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};
use std::time::Duration;

use serde_json::json;

use crate::keyring::wait_until;
use crate::test_environment::TestEnvironment;

/// An empty database whose root group, with the UUID of all ones, is exposed to the Secret Service.
const DATABASE_XML: &str = "<KeePassFile><Meta><DatabaseName>test</DatabaseName><CustomData><Item>\
    <Key>FDO_SECRETS_EXPOSED_GROUP</Key><Value>{11111111-1111-1111-1111-111111111111}</Value>\
    </Item></CustomData></Meta><Root><Group><UUID>EREREREREREREREREREREQ==</UUID><Name>Root</Name>\
    </Group></Root></KeePassFile>";
const COLLECTION: &str = "/org/freedesktop/secrets/aliases/default";
const ACCESS_DIALOG: &str = "Access Request";

/// Kills its child processes on drop.
struct KeePassXc {
    test_env: TestEnvironment,
    children: Vec<Child>,
}

impl KeePassXc {
    /// `settings` contains lines for the `FdoSecrets` section of the KeePassXC config file.
    fn start(settings: &str) -> Self {
        let mut this = Self { test_env: TestEnvironment::new(), children: Vec::new() };
        let Self { test_env, children } = &mut this;
        // `TMPDIR` contains the single-instance lock. If it were shared, an already running KeePassXC would
        // open the database.
        test_env.env.insert("TMPDIR", test_env.root.clone().into());
        children.push(test_env.start_bus());
        let mut display = test_env.build_command_with_null_output("Xvfb");
        display.args(["-displayfd", "1", "-nolisten", "tcp", "-noreset"]).stdout(Stdio::piped());
        let output = children.push_mut(display.spawn().unwrap()).stdout.take().unwrap();
        let display_number = BufReader::new(output).lines().next().unwrap().unwrap();
        test_env.env.insert("DISPLAY", format!(":{display_number}").into());

        let [xml, database, config] =
            ["test.xml", "test.kdbx", "test.ini"].map(|name| test_env.root.join(name));
        test_env.write_file(&xml, DATABASE_XML);
        test_env.write_file(
            &config,
            format!("[General]\nUpdateCheckMessageShown=true\n[FdoSecrets]\nEnabled=true\n{settings}"),
        );
        let mut import = test_env.build_command_with_null_output("keepassxc-cli");
        import.args(["import", "--set-password", "--decryption-time=100"]).args([&xml, &database]);
        let mut import = import
            .stdin(Stdio::piped())
            .spawn()
            .expect("failed to spawn `keepassxc-cli`; run `scripts/setup --test`");
        import.stdin.take().unwrap().write_all(b"password\npassword\n").unwrap();
        assert!(import.wait().unwrap().success());

        let mut application = test_env.build_command_with_null_output("keepassxc");
        application.arg("--config").arg(&config).arg("--pw-stdin").arg(&database).stdin(Stdio::piped());
        children
            .push_mut(application.spawn().unwrap())
            .stdin
            .take()
            .unwrap()
            .write_all(b"password\n")
            .unwrap();
        wait_until("the database to unlock", || this.read_property("Locked").contains("false"));
        this
    }

    fn read_property(&self, name: &str) -> String {
        let mut command = self.test_env.build_command("dbus-send");
        command.args(["--session", "--print-reply", "--dest=org.freedesktop.secrets", COLLECTION]);
        command.args(["org.freedesktop.DBus.Properties.Get", "string:org.freedesktop.Secret.Collection"]);
        String::from_utf8(command.arg(format!("string:{name}")).output().unwrap().stdout).unwrap()
    }

    fn find_window(&self, title: &str) -> Option<String> {
        let output = self
            .test_env
            .build_command("xdotool")
            .args(["search", "--onlyvisible", "--name", title])
            .output();
        String::from_utf8(output.unwrap().stdout).unwrap().lines().next().map(String::from)
    }

    /// Runs `action` and presses `key` in each dialog named `title`. Returns the result of `action` and the
    /// dialog count.
    fn answer_dialogs<T: Send>(
        &self,
        title: &str,
        key: &str,
        action: impl FnOnce() -> T + Send,
    ) -> (T, usize) {
        std::thread::scope(|scope| {
            let (thread, mut windows) = (scope.spawn(action), BTreeSet::new());
            while !thread.is_finished() {
                std::thread::sleep(Duration::from_millis(50));
                // A key press is dropped if the dialog is not ready for input, so the loop may repeat it.
                let Some(window) = self.find_window(title) else { continue };
                let arguments = ["windowfocus", &window, "sleep", "0.3", "key", key, "sleep", "0.3"];
                self.test_env.build_command_with_null_output("xdotool").args(arguments).status().unwrap();
                windows.insert(window);
            }
            (thread.join().unwrap(), windows.len())
        })
    }
}

impl Drop for KeePassXc {
    fn drop(&mut self) {
        for child in self.children.iter_mut().rev() {
            let _ = child.kill().and_then(|()| child.wait());
        }
    }
}

#[test]
fn default_settings_report_approval_required_instead_of_locked() {
    let keepassxc = KeePassXc::start("");
    let test_env = &keepassxc.test_env;
    let (token, second_token) = (test_env.generate_token(), test_env.generate_token());
    let env = json!({"API_TOKEN": token, "API_KEY": second_token});
    test_env.write_servers(
        &test_env.global_file,
        json!({"s": {"command": test_env.create_echo_server(), "env": env}}),
    );
    keepassxc.answer_dialogs(ACCESS_DIALOG, "Return", || {
        test_env.run_cli_expecting_success(&["secrets", "move", "--yes"])
    });

    let list = test_env.run_cli_expecting_success(&["secrets", "list"]);
    assert!(list.contains("requires approval") && !list.contains("locked"), "{list}");
    assert_eq!(keepassxc.find_window(ACCESS_DIALOG), None);

    let entry = test_env.read_entry(&test_env.global_file, "s");
    let (received, dialog_count) =
        keepassxc.answer_dialogs(ACCESS_DIALOG, "Return", || test_env.launch_entry_after_login(&entry));
    assert_eq!((&received["env"], dialog_count), (&env, 1));

    let restore = || test_env.run_cli_expecting_failure(&["secrets", "restore", "--yes"]);
    assert!(keepassxc.answer_dialogs(ACCESS_DIALOG, "Escape", restore).0.contains("requires approval"));

    let count_items = || keepassxc.read_property("Items").matches("object path").count();
    let item_count = count_items();
    test_env.write_servers(&test_env.global_file, json!({}));
    keepassxc.answer_dialogs(ACCESS_DIALOG, "Return", || {
        test_env.run_cli_expecting_success(&["secrets", "forget", "--yes"])
    });
    assert_eq!(count_items(), item_count - 2);
}

#[test]
fn move_to_env_fails_and_reports_required_setting() {
    let keepassxc = KeePassXc::start("");
    let test_env = &keepassxc.test_env;
    let entry = json!({"command": "sh", "env": {"API_TOKEN": test_env.generate_token()}});
    let before = test_env.write_servers(&test_env.global_file, json!({"s": entry}));
    let error = test_env.run_cli_expecting_failure(&["secrets", "move", "--to", "env", "--yes"]);
    assert!(error.contains("Confirm when passwords are retrieved"), "{error}");
    assert_eq!(
        (keepassxc.find_window(ACCESS_DIALOG), test_env.read_text(&test_env.global_file)),
        (None, before)
    );
}

#[test]
fn profile_line_opens_no_dialog_for_locked_database() {
    let keepassxc = KeePassXc::start("ConfirmAccessItem=false\n");
    let test_env = &keepassxc.test_env;
    let token = test_env.generate_token();
    test_env
        .write_servers(&test_env.global_file, json!({"s": {"command": "sh", "env": {"API_TOKEN": token}}}));
    test_env.run_cli_expecting_success(&["secrets", "move", "--to", "env", "--yes"]);
    assert_eq!(test_env.read_login_environment()["MCP_S_API_TOKEN"], token);

    let mut lock = test_env.build_command_with_null_output("dbus-send");
    lock.args(["--session", "--print-reply", "--dest=org.keepassxc.KeePassXC.MainWindow", "/keepassxc"]);
    assert!(lock.arg("org.keepassxc.KeePassXC.MainWindow.lockAllDatabases").status().unwrap().success());
    wait_until("the database to lock", || keepassxc.read_property("Locked").contains("true"));
    assert!(!test_env.read_login_environment().contains_key("MCP_S_API_TOKEN"));
    assert!(test_env.run_cli_expecting_success(&["secrets", "list"]).contains("The keychain is locked"));
    assert_eq!(keepassxc.find_window("Unlock Database"), None);

    let restore = || test_env.run_cli_expecting_failure(&["secrets", "restore", "--yes"]);
    let (error, dialog_count) = keepassxc.answer_dialogs("Unlock Database", "Escape", restore);
    assert!(error.contains("The keychain is locked") && dialog_count > 0, "{error}");
}

#[test]
fn history_encrypts_without_prompt_and_clear_deletes_keys() {
    let keepassxc = KeePassXc::start("");
    let test_env = &keepassxc.test_env;
    let create_entry = || json!({"command": "srv", "env": {"API_TOKEN": test_env.generate_token()}});
    let original =
        test_env.write_servers(&test_env.global_file, json!({"a": create_entry(), "b": create_entry()}));
    let count_items = || keepassxc.read_property("Items").matches("object path").count();
    let commands = ["remove a", "remove b", "add c -- srv", "list", "check", "history", "history 1", "undo"];
    let run_commands =
        || commands.map(|command| test_env.run_cli_expecting_success(&Vec::from_iter(command.split(' '))));
    assert_eq!(keepassxc.answer_dialogs(ACCESS_DIALOG, "Escape", run_commands).1, 0);
    assert!(test_env.find_files_with_tokens().is_empty());
    assert_eq!(count_items(), 2);

    let restore = || test_env.run_cli_expecting_success(&["history", "1", "--restore", "--yes"]);
    assert_eq!(keepassxc.answer_dialogs(ACCESS_DIALOG, "Return", restore).1, 1);
    assert_eq!(test_env.read_text(&test_env.global_file), original);

    keepassxc.answer_dialogs(ACCESS_DIALOG, "Return", || {
        test_env.run_cli_expecting_success(&["history", "--clear"])
    });
    assert_eq!(count_items(), 0);
}
