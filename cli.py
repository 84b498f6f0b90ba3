"""Run vnfake from a checkout: ``python cli.py --help``."""

from vnfake.commands import main

if __name__ == "__main__":
    main()
