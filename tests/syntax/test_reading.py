from ifly_ls.syntax.reading import read, read_excerpt


def test_the_excerpts_of_many_keystrokes_leave_a_parsed_file_in_the_cache():
    text = "def total(items):\n    return sum(items)\n"
    code = read(text, "python")
    for key in range(10_000):
        read_excerpt(f"def total(items):\n    first = {key}", "python")
    assert read(text, "python") is code
