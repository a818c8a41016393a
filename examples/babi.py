"""Learn to answer questions about stories, from nothing but stories with their answers.

python examples/babi.py

It needs the bAbI tasks (Weston et al., 2015) in $NESY_DATA/babi/babi_v1-2_en_1k.tar.gz.
"""

import nesy
from nesy.datasets import babi
from nesy.files import bundled

stories = babi(2, "train")  # the task with two supporting facts

# The grammar turns each statement and each question into facts.
kb = nesy.load_kb(bundled("kb/stories.pl"))
kb.add(nesy.parse({f"story {n}": s.text for n, s in enumerate(stories)}, grammar="stories").facts)

questions = [found["Q"] for found in kb.query("asks(Q, _)")]
answers = [words for story in stories for words in story.answers]
kb.add([nesy.Term("given", *pair) for pair in zip(questions, answers, strict=True)])

# The background knows order in time. The rule that answers is learned.
print(kb.learn("answer/2", form="rules", seed=0))

# Its clauses have variables, so they serve for people, things and places that it never saw.
story = """Ada picked up the lantern. Ada walked to the cellar. Ada dropped the lantern.
Ada hurried to the attic. Where is the lantern?"""
kb.add(nesy.parse(story, grammar="stories").facts)
for found in kb.query("source(Q, text, Start, End), asks(Q, _), reply(Q, Words)"):
    print(story[found["Start"] : found["End"]], *found["Words"])
