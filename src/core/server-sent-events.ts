/** The data of each event in a stream, however its bytes are cut up. An unfinished last one is dropped. */
export function readServerSentEvents(stream: AsyncIterable<Uint8Array>): AsyncGenerator<string> {
  return eventsIn(readLines(stream));
}

export async function* eventsIn(lines: AsyncIterable<string>): AsyncGenerator<string> {
  let data: string[] = [];
  for await (const line of lines) {
    if (line.startsWith("data:")) data.push(line.replace(/^data: ?/, ""));
    if (line !== "" || data.length === 0) continue;
    yield data.join("\n");
    data = [];
  }
}

export async function* readLines(stream: AsyncIterable<Uint8Array>): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  let partialLine = "";
  for await (const chunk of stream) {
    const lines = decoder.decode(chunk, { stream: true }).split("\n");
    lines[0] = partialLine + lines[0];
    partialLine = lines.pop() ?? "";
    for (const line of lines) yield line.replace(/\r$/, "");
  }
  if (partialLine !== "") yield partialLine;
}
