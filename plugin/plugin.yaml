name: clew
version: 0.1.0
kind: standalone
description: Keeps long work in Hermes Agent findable and continuous
