name: loopchat
kind: platform
description: A messaging platform made of two files, for tests
