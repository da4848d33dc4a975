from tiny import TEST_ENGLISH, TEST_GERMAN, TRAIN_PAIRS, accuracy, small_options, write_lines

from tandem_mt import Translator


def test_a_student_learns_either_direction_from_source_text_alone(tandem, trained, tmp_path):
    text = write_lines(tmp_path / "text.en", [target for _, target in TRAIN_PAIRS])
    command = (
        "distill",
        trained.folder.path,
        "--to",
        "de",
        "--mono",
        "en",
        text,
        "--out",
        tmp_path / "s",
        "--steps",
        300,
    )
    assert tandem(*command, *small_options())[0] == 0
    student = Translator(tmp_path / "s")
    assert student.languages() == ("en", "de")
    assert accuracy(student.translate(TEST_ENGLISH), TEST_GERMAN) > 0.9
    assert "has finished" in tandem(*command, *small_options())[2]
