"""The scheme, such as `javascript:`, that makes a URL the text of a program (VRML97 4.5.4)."""

import re

# These are pieces of regular expressions. We run JavaScript, VRMLScript and ECMAScript, and the group tells which.
OUR_LANGUAGES = "(java|vrml|ecma)script"
ANY_LANGUAGE = r"\w+script"

# This matches at the start of a program that we run.
INLINE_SCHEME = re.compile(rf"\s*{OUR_LANGUAGES}\s*:", re.IGNORECASE)

# X3D has no `vrmlscript:`, so an export starts such a program with this, and the reader knows it again.
MARKED_VRMLSCRIPT = "ecmascript:/* vrmlscript */"

# This matches at the start of a program in any language, such as `castlescript:`. Such a URL names no file.
ANY_SCRIPT_SCHEME = re.compile(rf"\s*{ANY_LANGUAGE}\s*:", re.IGNORECASE)

# The search for a missing quote uses these two. In a string, even a bare `script:` suggests a program. Outside strings,
# only the exact spelling of a known scheme does.
LOOSE_SCRIPT_SCHEME = re.compile(rf"\s*(?:{ANY_LANGUAGE}|script)\s*:", re.IGNORECASE)
SCHEME_IN_TEXT = re.compile(f"{OUR_LANGUAGES}:")
