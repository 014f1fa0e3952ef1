from pathlib import Path

from jetfarm.reports.writing import withdraw_report, write_report


def test_a_report_joins_a_redirected_stream_and_replaces_a_file(tmp_path):
    log = tmp_path / "log"
    log.write_bytes(b"before\n")
    with log.open("ab") as redirected:
        stream = Path(f"/dev/fd/{redirected.fileno()}")
        withdraw_report(stream)
        write_report(stream, b"report\n")
    assert log.read_bytes() == b"before\nreport\n"
    write_report(log, b"anew")
    assert log.read_bytes() == b"anew"
    withdraw_report(log)
    assert not log.exists()
