// Model-written German reviews, and a tiny encoder with a vocabulary like XLM-R's to train on them.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const THINGS = ["Der Film", "Das Buch", "Die Serie", "Das Essen", "Die Musik", "Der Roman", "Das Hotel"];
const TIMES = ["gestern Abend", "am Wochenende", "im letzten Sommer", "nach der Reise", "für meine Schwester"];
const DEGREES = ["wirklich", "einfach", "ziemlich", "wieder einmal", "insgesamt", "ehrlich gesagt", "doch sehr"];
const VERDICTS = { gut: ["wunderbar", "großartig"], schlecht: ["schrecklich", "öde"] };

/** 980 different rows, each a text and its label, in a mixed order. */
export const germanRows = THINGS.flatMap((thing) =>
  TIMES.flatMap((time) =>
    DEGREES.flatMap((degree) =>
      Object.entries(VERDICTS).flatMap(([label, words]) =>
        words.map((word) => [`${thing} war ${time} ${degree} ${word}.`, label]),
      ),
    ),
  ),
).map((_, at, all) => all[(at * 331) % all.length]);

const fixture = (name) => readFileSync(new URL(`../../fixtures/tiny-encoder/${name}`, import.meta.url));

/** Writes a checkpoint with random weights, in which 100,000 Cyrillic pieces come before the German ones. */
export function writeEncoder(folder) {
  const cyrillic = (n) => [...n.toString(20)].map((digit) => String.fromCharCode(0x430 + parseInt(digit, 20))).join("");
  const words = new Set(germanRows.flatMap(([text]) => text.match(/\p{L}+/gu)));
  const letters = new Set([...germanRows.join(" ").replaceAll(" ", "▁"), "?"]);
  const pieces = [
    ...["<s>", "<pad>", "</s>", "<unk>"],
    ...Array.from({ length: 100_000 }, (_, n) => cyrillic(n)),
    ...letters,
    ...[...words].map((word) => `▁${word}`),
  ];
  const tokenizer = {
    pre_tokenizer: { type: "Sequence", pretokenizers: [{ type: "WhitespaceSplit" }, { type: "Metaspace", replacement: "▁" }] },
    post_processor: { type: "RobertaProcessing", cls: ["<s>", 0], sep: ["</s>", 2] },
    model: { type: "Unigram", unk_id: 3, vocab: pieces.map((piece) => [piece, -1]) },
  };

  const [config, weights] = [JSON.parse(fixture("config.json")), fixture("model.safetensors")];
  const start = 8 + Number(weights.readBigUInt64LE());
  const [header, tensors] = [{}, []];
  for (const [name, entry] of Object.entries(JSON.parse(weights.subarray(8, start)))) {
    if (!entry.shape) continue;
    let [shape, bytes] = [entry.shape, weights.subarray(...entry.data_offsets.map((at) => start + at))];
    if (name.includes("word_embeddings")) {
      shape = [pieces.length, config.hidden_size];
      bytes = Buffer.from(Float32Array.from({ length: shape[0] * shape[1] }, (_, at) => Math.sin(at * at)).buffer);
    }
    const before = tensors.reduce((sum, { length }) => sum + length, 0);
    header[name] = { ...entry, shape, data_offsets: [before, before + bytes.length] };
    tensors.push(bytes);
  }
  const [json, length] = [Buffer.from(JSON.stringify(header)), Buffer.alloc(8)];
  length.writeBigUInt64LE(BigInt(json.length));

  mkdirSync(folder);
  writeFileSync(join(folder, "model.safetensors"), Buffer.concat([length, json, ...tensors]));
  writeFileSync(join(folder, "config.json"), JSON.stringify({ ...config, vocab_size: pieces.length }));
  writeFileSync(join(folder, "tokenizer.json"), JSON.stringify(tokenizer));
  writeFileSync(join(folder, "tokenizer_config.json"), '{"tokenizer_class": "PreTrainedTokenizerFast"}');
}
