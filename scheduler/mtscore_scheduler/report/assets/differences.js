// Word-level differences between two texts.

const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;
/** A word, or one character of a script without spaces, or a mark; and the space after it. */
const TOKEN = new RegExp(String.raw`((?:(?![${UNSPACED}])[\p{L}\p{N}]\p{M}*)+|\S\p{M}*)\s*`, "gu");

const tokensOf = (text) => [...text.matchAll(TOKEN)].map(([spelled, word]) => ({ spelled, word: word.normalize() }));

/** Runs of "same", "del" (only in `base`) and "ins" (only in `text`), by the longest common subsequence. */
function differenceRuns(base, text) {
  const [old, now] = [tokensOf(base), tokensOf(text)];
  const stride = now.length + 1;
  const common = new Uint16Array((old.length + 1) * stride);
  for (let i = old.length - 1; i >= 0; i--) {
    for (let j = now.length - 1; j >= 0; j--) {
      const at = i * stride + j;
      common[at] = old[i].word === now[j].word ? common[at + stride + 1] + 1 : Math.max(common[at + stride], common[at + 1]);
    }
  }
  const runs = [];
  const add = (kind, { spelled }) => (runs.at(-1)?.kind === kind ? (runs.at(-1).text += spelled) : runs.push({ kind, text: spelled }));
  for (let i = 0, j = 0; i < old.length || j < now.length; ) {
    if (old[i]?.word === now[j]?.word) add("same", now[j++]), i++;
    else if (j === now.length || (i < old.length && common[(i + 1) * stride + j] >= common[i * stride + j + 1])) add("del", old[i++]);
    else add("ins", now[j++]);
  }
  return runs;
}

/** `text`, with the words marked that `base` lacks and, if asked, those of `base` that it lacks. */
function marked(base, text, withMissing) {
  return differenceRuns(base, text)
    .filter(({ kind }) => withMissing || kind !== "del")
    .map((run) => {
      const words = run.text.trimEnd();
      return run.kind === "same" ? run.text : [el(run.kind, words), run.text.slice(words.length)];
    });
}
