"""What the front door, the workers and the toolbox share."""

import warnings

# pyHanko imports DSA, which we never use, and each start would print that it is deprecated.
warnings.filterwarnings("ignore", message="DSA is deprecated")
