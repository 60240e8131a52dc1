"""`portfolio` tells a miscompiling option from one that the tuner would reject. $PLUGIN is the plugin."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import candidates


class Portfolio(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.table = self.folder / "portfolio.c"

    def write_table(self, **kinds: list[str]) -> None:
        rows = [f'{{"{text}", FF_OPTION_{kind}}},' for kind, texts in kinds.items() for text in texts]
        self.table.write_text("\n".join(["const ff_tuning_option_t ff_portfolio[] = {", *rows, "};"]))

    def report(self, status: int) -> str:
        command = [sys.executable, "-B", Path(__file__).with_name("portfolio"), "--table", self.table]
        command += ["--plugin", os.environ["PLUGIN"], "--keep", self.folder]
        done = subprocess.run(
            [*command, "--seeds", "0", "1", "--mcpu", "gfx900"], capture_output=True, text=True
        )
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stdout + done.stderr

    def test_wrong_object_counts_unless_it_fails_the_verifier(self) -> None:
        # With a launch bound of one work item, every lane takes itself for the first.
        attributes = self.folder / "attributes.csv"
        attributes.write_text("k0,amdgpu-flat-work-group-size=1,1\n")
        self.write_table(
            OPTIMISER=[f"-forceattrs-csv-path={attributes}"], BACK_END=["-enable-subreg-liveness=0"]
        )
        report = self.report(1)
        self.assertIn(".csv gfx900: 0 right, 0 differed, 1 wrong, 0 crashed, 0 fails verifier", report)
        self.assertIn(
            "combinations gfx900: 0 right, 0 differed, 0 wrong, 0 crashed, 1 fails verifier", report
        )
        self.assertIn("kernel void k0(", (self.folder / "spills-0.cl").read_text())

    def test_option_that_was_not_exercised_does_not_pass(self) -> None:
        self.write_table(BACK_END=["-no-such-option", "-enable-misched=1", "-enable-misched=0"])
        report = self.report(2)
        self.assertIn("-no-such-option gfx900: 0 right, 0 differed, 0 wrong, 1 crashed", report)
        self.assertIn("changed no object that ran: -no-such-option -enable-misched=1 combinations\n", report)

    def test_row_of_an_unknown_kind_is_refused(self) -> None:
        self.write_table(BACK_END=["-a"], LINKER=["-b"])
        self.assertIn('cannot read the row {"-b", FF_OPTION_LINKER}', self.report(2))

    def test_combinations_are_ones_that_the_tuner_could_try(self) -> None:
        self.write_table(BACK_END=["-a", "-b"], SCHEDULER=["-c", "-d"], OPTIMISER=["-e"])
        options = candidates.read_table(self.table)
        combinations = [candidates.combination(options, str(seed)) for seed in range(30)]
        self.assertEqual(set().union(*combinations), {*options, candidates.PLUGIN})
        for combination in combinations:
            self.assertLessEqual(sum(option.kind == "SCHEDULER" for option in combination), 1)
            self.assertIn(candidates.PLUGIN, combination)


if __name__ == "__main__":
    unittest.main()
