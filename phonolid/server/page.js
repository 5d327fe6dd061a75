// The service's page. All that comes from a file or a model is set as text, never as markup.
const COLOURS = ["#0072b2", "#b34700", "#007a59", "#a04a7d", "#7a5c00", "#4b4ba8"];
const STATUSES = { unknown: "An unknown language", "no-speech": "No speech", "too-short": "Too little speech" };
const LISTED = 5;
const PAUSE_SECONDS = 0.15;
// A minute and a half at 48 kHz stays far below the service's usual limit on uploads.
const MOST_SPOKEN_SECONDS = 90;

const byId = (id) => document.getElementById(id);
const player = byId("player");
const languageNames = new Intl.DisplayNames("en", { type: "language", fallback: "none" });
let latestUpload = 0;
let stopPlayingAt = Infinity;
let stopSpeaking = null;

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function say(text, isError = false) {
  Object.assign(byId("status"), { textContent: text, className: isError ? "error" : "" });
}

function nameOf(label) {
  const name = /^[a-z]{2,3}$/.test(label) && languageNames.of(label);
  return name ? `${name} (${label})` : label;
}

const percent = (share) => `${Math.round(100 * share)} %`;

function play(start, end) {
  player.currentTime = start;
  stopPlayingAt = end;
  player.play().catch(() => say("This browser cannot play the file.", true));
}

function chances(answer) {
  const rows = Object.entries(answer.probabilities).flatMap(([language, value]) => [
    element("span", {}, nameOf(language)),
    element("meter", { value, ariaLabel: language }),
    element("output", {}, percent(value)),
  ]);
  return element("div", { className: "chances" }, ...rows);
}

function timeline(answer, seconds) {
  const languages = Object.keys(answer.shares);
  const buttons = answer.timeline.map(({ start, end, language, probability }) => {
    const title = `${nameOf(language)}, ${percent(probability)}, ${start.toFixed(1)} to ${end.toFixed(1)} s`;
    const button = element("button", { title, ariaLabel: title, onclick: () => play(start, end) }, language);
    const background = language === "unknown" ? "#666" : COLOURS[languages.indexOf(language) % COLOURS.length];
    Object.assign(button.style, { left: `${(100 * start) / seconds}%`, width: `${(100 * (end - start)) / seconds}%`, background });
    return button;
  });
  const shares = Object.entries(answer.shares).map(([language, share]) => `${nameOf(language)} ${percent(share)}`);
  return [
    element("h3", {}, "Timeline ", element("small", {}, "click to hear")),
    element("div", { className: "timeline" }, ...buttons),
    element("small", {}, shares.join(", ")),
  ];
}

function phones(heard) {
  const buttons = heard.map(({ phone, start }, number) => {
    const className = number && start - heard[number - 1].end > PAUSE_SECONDS ? "after-pause" : "";
    return element("button", { className, tabIndex: -1, onclick: () => play(start, start + 1) }, phone);
  });
  return [element("h3", {}, "Phones"), element("div", { className: "phones" }, ...buttons)];
}

function section(answer, showsChannel, transcription) {
  const notes = [
    showsChannel && `channel ${answer.channel}`,
    answer.closest && `closest to ${nameOf(answer.closest)}`,
    answer.sure !== undefined && (answer.sure ? "sure" : "not yet sure"),
    answer.current && answer.current !== answer.language && `now ${nameOf(answer.current)}`,
    answer.warning,
  ];
  const title = answer.language ? nameOf(answer.language) : STATUSES[answer.status];
  const heading = element("h2", {}, `${title} `, element("small", {}, notes.filter(Boolean).join(", ")));
  const parts = [heading, chances(answer)];
  if (answer.timeline?.length) parts.push(...timeline(answer, transcription?.seconds ?? answer.timeline.at(-1).end));
  if (transcription?.phones.length) parts.push(...phones(transcription.phones));
  return element("section", {}, ...parts);
}

const answerOptions = () => ({ top: LISTED, languages: byId("languages").value });

async function post(route, file, options = {}) {
  const body = new FormData();
  body.append("file", file);
  const headers = byId("token").value ? { Authorization: `Bearer ${byId("token").value}` } : {};
  const response = await fetch(`${route}?${new URLSearchParams(options)}`, { method: "POST", body, headers });
  const reply = await response.json();
  if (!response.ok) throw new Error(response.status === 401 ? "Enter the service's token, and try again." : reply.detail);
  return reply;
}

async function identify(file) {
  const upload = ++latestUpload;
  say(`Listening to ${file.name} ...`);
  byId("answers").replaceChildren();
  URL.revokeObjectURL(player.src);
  Object.assign(player, { src: URL.createObjectURL(file), hidden: false });
  try {
    const answers = await post("identify", file, { ...answerOptions(), timeline: true });
    // A model need not have a recogniser.
    const transcriptions = await post("phones", file).catch(() => []);
    if (upload !== latestUpload) return;
    const of = (answer) => transcriptions.find(({ channel }) => channel === answer.channel);
    byId("answers").replaceChildren(...answers.map((answer) => section(answer, answers.length > 1, of(answer))));
    say(file.name);
  } catch (error) {
    if (upload !== latestUpload) return;
    player.hidden = true;
    say(error.message, true);
  }
}

function wavFile(blocks, rate) {
  const bytes = blocks.reduce((sum, block) => sum + block.byteLength, 0);
  const words = (...values) => new Uint32Array(values);
  // PCM in one channel, the rate, the bytes a second, and two bytes for a sample of 16 bits.
  const format = [new Uint16Array([1, 1]), words(rate, 2 * rate), new Uint16Array([2, 16])];
  return new File(["RIFF", words(36 + bytes), "WAVEfmt ", words(16), ...format, "data", words(bytes), ...blocks], "microphone.wav");
}

async function speak() {
  if (!navigator.mediaDevices) throw new Error("A browser gives the microphone only to localhost or over HTTPS.");
  const source = await navigator.mediaDevices.getUserMedia({ audio: { channelCount: 1 } });
  const context = new AudioContext();
  await context.audioWorklet.addModule("microphone.js");
  const options = { ...answerOptions(), raw: `s16le:${context.sampleRate}`, token: byId("token").value };
  const socket = new WebSocket(`listen?${new URLSearchParams(options)}`);
  const blocks = [];
  let sent = 0;
  let fault = "The service closed the connection.";

  function release() {
    stopSpeaking = socket.onclose = socket.onmessage = null;
    source.getTracks().forEach((track) => track.stop());
    context.close();
    socket.close();
    byId("microphone").textContent = "Speak";
  }

  const node = new AudioWorkletNode(context, "microphone", { numberOfOutputs: 0 });
  node.port.onmessage = ({ data }) => {
    blocks.push(data);
    while (socket.readyState === WebSocket.OPEN && sent < blocks.length) socket.send(blocks[sent++]);
    if (blocks.length * data.length > MOST_SPOKEN_SECONDS * context.sampleRate) stopSpeaking?.();
  };
  context.createMediaStreamSource(source).connect(node);
  socket.onmessage = ({ data }) => {
    const answer = JSON.parse(data);
    if (answer.detail) fault = answer.detail;
    else byId("answers").replaceChildren(section(answer, false));
  };
  socket.onclose = () => {
    release();
    say(fault, true);
  };
  stopSpeaking = () => {
    release();
    identify(wavFile(blocks, context.sampleRate));
  };
  latestUpload++;
  player.hidden = true;
  byId("answers").replaceChildren();
  byId("microphone").textContent = "Stop";
  say("Listening ...");
}

byId("microphone").onclick = () => (stopSpeaking ? stopSpeaking() : speak().catch((error) => say(error.message, true)));
byId("choose").onclick = () => byId("file").click();
byId("file").onchange = ({ target }) => {
  if (target.files.length) identify(target.files[0]);
  target.value = "";
};
document.ondragover = (event) => {
  event.preventDefault();
  byId("drop").className = "over";
};
document.ondragleave = () => (byId("drop").className = "");
document.ondrop = (event) => {
  event.preventDefault();
  byId("drop").className = "";
  if (event.dataTransfer.files.length) identify(event.dataTransfer.files[0]);
};
player.ontimeupdate = () => {
  if (player.currentTime >= stopPlayingAt) player.pause();
};
player.onpause = () => (stopPlayingAt = Infinity);
fetch("health").then(async (response) => (byId("token-label").hidden = !(await response.json()).needs_token));
