name: witness
description: Tells tests when the CLI has worked through its input
