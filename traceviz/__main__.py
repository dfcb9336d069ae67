"""The `traceviz` command."""


def main() -> None:
    from traceviz.cli import run

    run()


if __name__ == "__main__":
    main()
