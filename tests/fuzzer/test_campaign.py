"""A campaign of one program, on both engines."""
import fcntl
import os
import pty
import shutil
import signal
import struct
import termios
import unittest

from campaign_case import CampaignCase

ENGINES = ("afl", "builtin")


def without_times(value):
    if isinstance(value, dict):
        return {key: without_times(part) for key, part in value.items()
                if key not in ("seconds", "coverage", "started", "updated")}
    return [without_times(part) for part in value] if isinstance(value, list) else value


class Contract(CampaignCase):
    def test_a_race_is_found_reported_and_stored(self):
        output = self.fuzz(1, "--first", "--seed", 1, "--", self.build("race.c"))
        finding, summary = self.assert_race_at_marks("race.c"), self.summary()
        folder = self.folder / "conzz-out" / finding["path"]
        self.assertEqual(finding["path"], f"findings/{finding['id']}")
        self.assertLessEqual({"finding.json", "report.txt", "witness"}, set(os.listdir(folder)))
        self.assertIn((folder / "report.txt").read_text().splitlines()[0], output)
        self.assertEqual(summary["format"], 1)
        self.assertTrue(1 <= finding["first_run"] <= summary["runs"])
        self.assertIn(finding["strategy"], summary["strategy_runs"])
        self.assertEqual(summary["coverage"][-1],
                         [summary["seconds"], summary["runs"], summary["pairs"]])

    def test_a_correct_program_uses_its_whole_budget(self):
        program = self.build("race.c", "-DFIXED")
        for engine in ENGINES:
            with self.subTest(engine):
                output = self.fuzz(0, "-o", engine, "--engine", engine, "--runs", 600, program)
                summary = self.summary(engine)
                self.assertTrue(output.endswith("conzz: nothing found\n"), output)
                self.assertEqual(summary["runs"], 600)
                self.assertEqual(summary["tests"][0]["runs"], 600)
                self.assertEqual(sum(summary["strategy_runs"].values()),
                                 sum(summary["engine_runs"].values()))
                self.assertGreater(summary["pairs"], 0)

    def test_only_hides_other_kinds(self):
        self.fuzz(0, "--only", "deadlock", "--runs", 100, self.build("race.c"))

    def test_baseline_findings_do_not_fail(self):
        program = self.build("race.c")
        self.fuzz(1, "-o", "known", "--first", program)
        self.fuzz(0, "--baseline", "known", "--runs", 200, program)

    def test_a_seed_repeats_the_campaign(self):
        self.build("many_races.c")
        self.build("race.c")
        self.write("tests", "./many_races 1\n./race\n")
        self.write("seeds/one", "text")
        summaries = []
        for seed in (7, 7, 8):
            self.fuzz(1, "--engine", "builtin", "--seed", seed, "--runs", 500, "-i", "seeds",
                      "--suite", "tests")
            summaries.append(without_times({**self.summary(), "seed": None}))
            shutil.rmtree(self.folder / "conzz-out")
        self.assertEqual(summaries[0], summaries[1])
        self.assertNotEqual(summaries[0], summaries[2])


class Afl(CampaignCase):
    def start_under_afl(self, *arguments):
        process = self.start("--time", "1h", *arguments, self.build("race.c", "-DFIXED"))
        self.wait_until(lambda: self.summary_so_far().get("engine_runs", {}).get("afl"))
        return process

    def test_the_users_variables_change_nothing(self):
        self.environment.update(AFL_MAP_SIZE="8", AFL_BENCH_JUST_ONE="1", ASAN_OPTIONS="symbolize=1")
        process = self.start_under_afl()
        process.terminate()
        self.assertNotIn("afl-fuzz", self.finish(process, 0))
        self.assertTrue(list(self.folder.glob("conzz-out/afl/*/default/queue/id*")))

    def test_missing_afl_is_a_notice(self):
        program = self.build("race.c")
        self.environment["PATH"] = self.mark
        self.assertIn("install the package afl++", self.fuzz(1, "--first", program))

    def test_afl_that_cannot_start(self):
        self.write("tools/afl-fuzz", "#!/bin/sh\necho 'PROGRAM ABORT : too old'\nexit 1\n", 0o755)
        self.environment["PATH"] = f"{self.folder}/tools:{self.environment['PATH']}"
        output = self.fuzz(0, "--runs", 600, self.build("race.c", "-DFIXED"))
        self.assertIn("afl-fuzz ended (PROGRAM ABORT : too old)", output)
        self.assertEqual(self.summary()["runs"], 600)

    def test_the_campaign_outlives_afl(self):
        process = self.start_under_afl()
        [afl] = [pid for pid, name in self.processes().items() if name == "afl-fuzz"]
        builtin_runs = self.summary()["engine_runs"].get("builtin", 0)
        os.kill(afl, signal.SIGKILL)
        self.wait_until(lambda: self.summary()["engine_runs"].get("builtin", 0) > builtin_runs + 200)
        process.terminate()
        self.assertIn("the built-in engine goes on", self.finish(process, 0))


class Interrupts(CampaignCase):
    def test_signals_end_with_a_complete_folder(self):
        program = self.build("race.c")
        for number in (signal.SIGINT, signal.SIGTERM):
            with self.subTest(number.name):
                process = self.start("-o", number.name, "--time", "1h", program,
                                     start_new_session=True)
                self.wait_until(lambda: self.summary_so_far(number.name).get("findings"))
                os.killpg(process.pid, number)  # To the whole group, as a terminal does.
                self.assertIn("interrupted", self.finish(process, 1))
                self.assert_race_at_marks("race.c", number.name)
                self.assertTrue(list(self.folder.glob(f"{number.name}/state/*/search-*")))
                self.assertTrue(list(self.folder.glob(f"{number.name}/*.html")))

    def test_an_interrupt_ends_a_hanging_run(self):
        process = self.start("--time", "1h", "--timeout", "1h", self.build("misbehave.c"), "hang")
        self.wait_until(lambda: "sleep" in self.processes().values())
        process.send_signal(signal.SIGINT)
        self.assertIn("no run of ./misbehave had finished", self.finish(process, 2))


class Progress(CampaignCase):
    def test_a_terminal_gets_one_live_line(self):
        screen, terminal = pty.openpty()
        fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, 100, 0, 0))
        self.environment["TERM"] = "xterm"
        process = self.start("--time", "1h", self.build("race.c", "-DFIXED"), stderr=terminal)
        os.close(terminal)  # So that reading fails if the campaign ends.
        shown = ""
        while shown.count(" left") < 3:
            shown += os.read(screen, 4096).decode()
        process.terminate()
        while "nothing found" not in shown:
            shown += os.read(screen, 4096).decode()
        self.finish(process, 0)
        os.close(screen)
        self.assertRegex(shown, r"\r\033\[K\d+ runs, [\d.]+ runs/s, \d+ pairs?, 0 findings, \S+ left")
        self.assertNotRegex(shown, r"left(?!\r\033\[K)")

    def test_a_pipe_gets_plain_lines(self):
        process = self.start("--time", "1h", self.build("race.c", "-DFIXED"))
        lines = [process.stderr.readline()]
        while lines[-1] and " left" not in lines[-1]:
            lines.append(process.stderr.readline())
        process.terminate()
        self.assertRegex(lines[-1], r"^conzz: \d+ runs, [\d.]+ runs/s, \d+ pairs?, 0 findings, ")
        self.assertNotIn("\033", "".join(lines) + self.finish(process, 0))


class Inputs(CampaignCase):
    def test_input_and_schedule_are_found_together(self):
        program = self.build("harness.c", "-fsanitize=fuzzer")
        self.write("seeds/nested/plain", "hello\n")
        for engine, arguments in (("afl", ["@@"]), ("builtin", [])):
            with self.subTest(engine):
                self.fuzz(1, "-o", engine, "--engine", engine, "--seed", 1, "--first", "--runs",
                          200000, "-i", "seeds", program, *arguments)
                self.assert_race_at_marks("harness.c", engine)
                stored = [path.read_bytes() for path in self.folder.glob(f"{engine}/state/*/inputs/*")]
                self.assertTrue(any(data.startswith(b"GO") for data in stored), stored)

    def test_a_dictionary_supplies_what_coverage_cannot(self):
        program = self.build("harness.c", "-fsanitize=fuzzer", '-DPASSWORD="open sesame"')
        self.write("seeds/empty", "")
        self.write("words", '\ufeff# Saved on Windows.\r\nword="open\\x20sesame"\r\n')
        for engine in ENGINES:
            with self.subTest(engine):
                self.fuzz(1, "-o", engine, "--engine", engine, "--seed", 1, "--first", "--runs",
                          100000, "-i", "seeds", "--dictionary", "words", program)
                self.assert_race_at_marks("harness.c", engine)


class Server(CampaignCase):
    def test_a_client_drives_the_server(self):
        server, socket = self.build("server.c"), self.mark[-36:]
        self.fuzz(1, "--first", "--seed", 1, "--runs", 5000, "--client", f"{server} client {socket}",
                  "--", server, socket)
        self.assert_race_at_marks("server.c")
        for report in self.folder.glob("conzz-out/findings/*/report.txt"):
            self.assertNotIn("depends on timing outside conzz", report.read_text())

    def test_two_workers_search_one_server(self):
        server, socket = self.build("server.c"), self.mark[-36:]
        self.fuzz(1, "--first", "-j", 2, "--seed", 1, "--runs", 5000, "--client", f"{server} client {socket}",
                  "--", server, socket)
        self.assert_race_at_marks("server.c")


if __name__ == "__main__":
    unittest.main()
