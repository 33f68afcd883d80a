import json
import unicodedata
from pathlib import Path

import pytest

from ctxsieve.base.errors import UserError
from ctxsieve.base.project import followed, project_at
from ctxsieve.base.settings import load_settings
from ctxsieve.policy.rules import load_rules


@pytest.fixture
def rules(tmp_path, project_dir):
    """Writes deny rules to a settings file, and loads all that are in force."""
    settings = load_settings({"HOME": str(tmp_path / "home")})

    def load(*deny, file="project/.claude/settings.json", workdir=project_dir, content=None):
        (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / file).write_bytes(
            content or json.dumps({"permissions": {"deny": deny}}).encode()
        )
        return load_rules(settings, project_at(settings, workdir))

    return load


def refuses(check, *arguments):
    try:
        check(*arguments)
    except UserError:
        return True
    return False


@pytest.mark.parametrize(
    ("rule", "denied", "allowed"),
    [
        ("Bash(ls *)", ["ls", "ls -la", "ls  'a\nb'"], ["lsof", "echo ls"]),
        ("Bash(ls:*)", ["ls", "ls -la"], ["lsof"]),
        ("Bash(ls*)", ["ls", "lsof"], ["als"]),
        ("Bash(npm run build)", ["npm  run 'build' 2>&1"], ["npm run build --watch"]),
        ("Bash(git * main)", ["git push origin main"], ["git push origin main2"]),
        ("Bash(* --force *)", ["git push --force", "a --force b"], ["git push --forced"]),
        ("Bash(git:* push)", ["git:x push"], ["git push"]),
        ("Bash(test [a]?)", ["test [a]?"], ["test ab"]),
        ("Bash(curl * | sh)", ["curl x | sh"], ["curl x"]),
        ('Bash(git commit -m "wip"*)', ['true; git commit -m "wip"'], ["git commit -m done"]),
        ("Bash(* > /etc/*)", ["true\necho a > /etc/x"], ["echo a > x"]),
        ("Bash(*)", ["true"], []),
        ("Bash", ["true"], []),
        ("Edit(*)", ["echo a > b", "sed -i x b"], ["true", "echo a >&2", "sed x b"]),
        ("PowerShell(Remove-Item *)", ["rm a", r"pwsh -c 'ls C:\ | % { DEL $_ }'"], ["ls"]),
        ("PowerShell", ["pwsh -File a.ps1", "powershell.exe"], ["ls"]),
    ],
)
def test_command_patterns(rules, rule, denied, allowed):
    check = rules(rule).check_command
    assert [command for command in denied + allowed if refuses(check, command)] == denied


@pytest.mark.parametrize(
    ("language", "code"),
    [
        ("python", "subprocess.run(['git', 'push', remote], check=True)"),
        ("python", 'os.system(f"cd x && git push {remote}")'),
        ("python", "subprocess.check_output('''\ngit push\n''', shell=True)"),
        ("javascript", "cp.execSync(`git push`)"),
        ("typescript", "spawnSync('git', ['push'])"),
        ("ruby", "puts `git push`"),
        ("ruby", "system 'git', 'push'"),
        ("perl", "qx(git push);"),
        ("php", "shell_exec('git push');"),
        ("go", 'exec.Command("sh", "-c", "git push").Run()'),
        ("rust", 'Command::new("git").args(["push"]).status();'),
        ("r", 'system2("git", c("push"))'),
        ("elixir", 'System.cmd("git", ["push"])'),
        ("csharp", 'Process.Start("git", "push origin");'),
    ],
)
def test_literal_commands_in_other_languages(rules, language, code):
    check = rules("Bash(git push:*)").check_code
    assert refuses(check, language, code)
    assert not refuses(check, language, code.replace("push", "status"))
    assert not refuses(check, language, "print('git push')")


@pytest.mark.parametrize(
    ("pattern", "denied", "allowed"),
    [
        (".env", [".env", "a/b/.env", "a/../.env"], [".env.example", "../.env"]),
        ("./.env", [".env"], ["x.env"]),
        ("*.pem", ["k.pem", "a/k.pem"], ["k.pem.txt"]),
        ("./private/**", ["private/a", "private/a/b"], ["privateer/a", "private.txt"]),
        ("private", ["private", "a/private/b"], ["privateer"]),
        ("private/", ["private/a", "a/private/b"], ["privateer/a"]),
        ("src/*.key", ["src/a.key"], ["src/sub/a.key"]),
        ("**/id_?sa", ["id_rsa", "a/id_dsa"], ["id_ecdsa"]),
        ("/docs/**", ["docs/a"], ["/docs/a", "a/docs/b"]),
        ("//etc/**", ["/etc/hosts"], ["etc/hosts"]),
        ("//**/.env", ["/srv/.env", ".env"], ["/srv/env"]),
        ("~/.ssh/**", ["../home/.ssh/id"], [".ssh/id"]),
        ("../common/**", ["../common/a"], ["common/a"]),
        ("#notes#", ["#notes#"], ["notes"]),
    ],
)
def test_path_patterns(rules, pattern, denied, allowed):
    denies = rules(f"Read({pattern})").denies_read
    assert [path for path in denied + allowed if denies(Path(path))] == denied


def test_an_exception_reopens_a_file_but_not_one_in_a_denied_folder(rules):
    denies = rules("Read(*.env)", "Read(keys/)", "Read(!sample.env)").denies_read
    names = ["a.env", "sample.env", "keys/sample.env"]
    assert [name for name in names if denies(Path(name))] == ["a.env", "keys/sample.env"]


def test_a_wildcard_in_a_deny_rule_names_tools(rules):
    assert refuses(rules("Ba*(git push *)").check_command, "git push origin")


def test_a_rule_against_all_commands_leaves_no_language(rules):
    assert refuses(rules("Bash").check_code, "python", "print(1)")


def test_what_the_user_was_not_asked_about_is_refused(rules, project_dir):
    asked = {"ask": ["Read(hr/**)", "WebFetch(domain:*.corp.test)"]}
    loaded = rules(content=json.dumps({"permissions": asked}).encode())
    (project_dir / "hr").mkdir()
    file, url = project_dir / "hr/pay.csv", "https://wiki.corp.test/"
    loaded.check_read(file)
    loaded.check_read(file, found_in=project_dir / "hr")
    loaded.check_fetch(url, redirected_from="https://www.corp.test/")
    with pytest.raises(UserError, match="a call of its own"):
        loaded.check_read(file, found_in=project_dir)
    with pytest.raises(UserError, match="a call of its own"):
        loaded.check_fetch(url, redirected_from="https://short.test/")


@pytest.mark.parametrize(
    ("rule", "url"),
    [
        ("WebFetch", "https://a.test"),
        ("WebFetch(domain:*)", "https://a.test"),
        ("WebFetch(domain:bücher.test)", "http://me@XN--BCHER-KVA.test.:81/"),
        ("WebFetch(domain:a.test)", "http://ａ。test/"),
    ],
)
def test_no_spelling_of_a_host_gets_past_its_rule(rules, rule, url):
    assert refuses(rules(rule).check_fetch, url)


def test_added_folders_count_as_the_project(rules, tmp_path):
    loaded = rules(content=b'{"permissions": {"additionalDirectories": ["../docs", "~/lib"]}}')
    names = ("docs/a", "home/lib/a", "other/a")
    assert [refuses(loaded.check_inside, tmp_path / name) for name in names] == [False, False, True]


def test_rules_stay_in_force_when_the_agent_leaves_its_folder(rules, project_dir, tmp_path):
    rules("Bash(a)", "Read(.env)")
    settings = load_settings({"HOME": str(tmp_path / "home")})
    moved = load_rules(settings, followed(project_at(settings, project_dir), settings, tmp_path))
    assert refuses(moved.check_command, "a") and moved.denies_read(project_dir / ".env")


def test_links_count_from_both_ends(rules, project_dir, tmp_path):
    (tmp_path / "vault").mkdir()
    (project_dir / "private").symlink_to(tmp_path / "vault")
    (project_dir / "door").symlink_to("private")
    denies = rules("Read(./private/**)").denies_read
    assert all(denies(Path(path)) for path in ("private/a", "door/a", tmp_path / "vault/a"))


def test_plain_reads_in_the_shell(rules, project_dir):
    (project_dir / "private").mkdir()
    (project_dir / "private/key").touch()
    check = rules("Read(./private/**)").check_command
    denied = ["cat private/key", "cd private && head -n 1 key", "grep x */k*", "wc < private/key"]
    allowed = ["ls private", "echo private/key", "grep private/key notes", "cat \0"]
    assert [command for command in denied + allowed if refuses(check, command)] == denied


def test_every_settings_file_counts_also_from_a_subfolder(rules, project_dir):
    (project_dir / ".git").mkdir()
    (project_dir / "sub").mkdir()
    rules("Bash(a)", "Read(/own)", file="home/.claude/settings.json")
    rules("Bash(b)", file="project/.claude/settings.local.json")
    loaded = rules("Bash(c)", "Read(./.env)", workdir=project_dir / "sub")
    assert all(refuses(loaded.check_command, command) for command in "abc")
    assert loaded.denies_read(project_dir / ".env")
    assert loaded.denies_read(project_dir / "../home/.claude/own")
    assert not loaded.denies_read(project_dir / "own")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_settings_as_people_save_them(rules, encoding):
    content = '// mine\r\n{"permissions": {"deny": ["Bash(rm:*)", /* too */ "Read(//x/*)",],}}'
    assert refuses(rules(content=content.encode(encoding)).check_command, "rm x")


def test_broken_settings_refuse_only_if_they_may_hold_a_deny_rule(rules):
    assert not refuses(rules(content=b'{"model": ').check_command, "true")
    with pytest.raises(UserError, match=r"settings\.json: invalid JSON: line 1"):
        rules(content=b'{"permissions": {"deny": ["Bash(rm:*)"')


@pytest.mark.parametrize("code", ["Remove-Item a", "git push origin", "Get-Content .env"])
def test_rules_hold_in_the_language_powershell(rules, project_dir, code):
    (project_dir / ".env").touch()
    loaded = rules("PowerShell(Remove-Item *)", "Bash(git push *)", "Read(.env)")
    assert refuses(loaded.check_code, "powershell", code, project_dir)
    assert not refuses(loaded.check_code, "powershell", "Get-Date", project_dir)


@pytest.mark.parametrize("rule", ["Read(données/**)", "Read(/données/**)", "Read(/donn?es/*.csv)"])
@pytest.mark.parametrize(("written", "stored"), [("NFC", "NFD"), ("NFD", "NFC")])
def test_an_accent_is_the_same_in_either_unicode_form(rules, project_dir, rule, written, stored):
    loaded = rules(unicodedata.normalize(written, rule))
    assert loaded.denies_read(project_dir / unicodedata.normalize(stored, "données/a.csv"))
    assert not loaded.denies_read(project_dir / "donnes/a.csv")


def test_a_glob_of_too_many_files_to_check_is_refused(rules, project_dir):
    for number in range(10_001):
        (project_dir / f"{number}.txt").touch()
    with pytest.raises(UserError, match="matches over 10,000 files"):
        rules("Read(.env)").check_command("cat *.txt")
    rules("Read(.env)").check_command("cat 1*.txt")
