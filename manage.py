#!/usr/bin/env python3
from nmrsite.command import main

if __name__ == "__main__":
    main()
