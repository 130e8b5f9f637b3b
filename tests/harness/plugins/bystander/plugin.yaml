name: bystander
version: 0.1.0
description: A memory provider that is not Clew
