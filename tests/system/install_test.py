"""What `cmake --install` installs works without the checkout."""
import configparser
import subprocess
import tempfile
import unittest
from pathlib import Path

from tests.harness.commands import install
from tests.harness.program import Ingot, wait_until


class InstallTest(unittest.TestCase):
    def setUp(self) -> None:
        self.prefix = Path(self.enterContext(tempfile.TemporaryDirectory()))
        install(self.prefix)

    def test_the_program_loads_the_example(self) -> None:
        ingot = Ingot(self.prefix / "share/doc/ingot/examples", program=self.prefix / "bin/ingot")
        ingot.run("apply", "customer.yaml")
        ingot.run("load", "customer", "crm.csv", "--source", "crm")
        ingot.run("load", "customer", "billing.csv", "--source", "billing", "--id", "account")
        ingot.run("load", "customer", "shop.jsonl", "--source", "shop")
        ingot.run("load", "customer", "changes.jsonl")

        self.assertEqual(len(ingot.json("export", "customer")), 5)
        [jim] = ingot.json("get", "customer", "crm:1")
        self.assertCountEqual(jim["_links"], ["crm:1", "billing:A-007", "shop:u501"])
        self.assertEqual((jim["name"], jim["tier"], jim["nicknames"]),
                         ("James Hale", "gold", ["Jamie"]))
        self.assertEqual([phone["number"] for phone in jim["phones"]], ["555-0177", "555-0123"])

    def test_the_api_compiles(self) -> None:
        done = subprocess.run(["protoc", "--descriptor_set_out=api", "--proto_path=include",
                               "ingot/v1/hub_service.proto"],
                              cwd=self.prefix, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stderr)

    def test_the_shell_completes_commands_options_and_choices(self) -> None:
        def offered(*words: str) -> list[str]:
            script = ('source share/bash-completion/completions/ingot "$1"; COMP_WORDS=("$@"); '
                      'COMP_CWORD=$(($# - 1)); _ingot; echo "${COMPREPLY[@]}"')
            return subprocess.run(["bash", "-c", script, "bash", "bin/ingot", *words], text=True,
                                  cwd=self.prefix, capture_output=True, check=True).stdout.split()

        self.assertCountEqual(offered("un"), ["unmerge", "unlink", "unblock"])
        self.assertCountEqual(offered("--json", "token", ""), ["create", "list", "revoke"])
        self.assertEqual(offered("load", "customer", "--dry"), ["--dry-run"])
        self.assertCountEqual(offered("load", "--mode", "u"), ["update-only"])
        self.assertEqual(offered("load", "customer", ""), [])

    def test_the_service_unit_starts_a_server(self) -> None:
        unit = configparser.ConfigParser()
        unit.read(self.prefix / "lib/systemd/system/ingot.service")
        program, *words = unit["Service"]["ExecStart"].split()
        setting = unit["Service"]["Environment"].replace("=/", f"={self.prefix}/")
        ingot = Ingot(self.prefix, (), self.prefix / program.removeprefix("/usr/")).through(
            "env", setting, "INGOT_LISTEN=127.0.0.1:0", "INGOT_HTTP=off")
        with ingot.start(*words) as server:
            wait_until(lambda: "Serving" in server.messages() or server.has_ended(), "a start")
            server.process.terminate()
            self.assertEqual(server.wait(), 0, server.messages())
        self.assertTrue((self.prefix / "var/lib/ingot/FORMAT").exists())

    def test_the_licence_and_the_docs_come_too(self) -> None:
        folder = self.prefix / "share/doc/ingot"
        self.assertIn("Apache License", (folder / "LICENSE").read_text())
        self.assertTrue(list(folder.glob("docs/*.md")))
