// Belfry's client for browsers and Node. It is one file, so that a page can use it with no build.

/** @import { Client, Handlers, Message, Options, Outage } from "./types.js" */

/**
 * @typedef {{cursor?: string} & (
 *   | {type: "welcome", gateway: string}
 *   | {type: "messages", messages: Message[]}
 *   | {type: "subscribed" | "unsubscribed" | "refused", topic: string, detail?: string}
 *   | {type: "bye", reason: string, retry: string, detail?: string}
 *   | {type: "ping" | "gap"}
 * )} Frame
 */

/** @typedef {WebSocket & Partial<Pick<import("ws").WebSocket, "on" | "terminate">>} Socket */

// Times are in milliseconds.
const FIRST_BACKOFF = 100;
const MAX_BACKOFF = 10_000;
const RETRY_LATER_DELAY = 1000;
/** A connection that lasts this long resets the backoff. */
const STABLE_AFTER = 2000;
const TOKEN_TIMEOUT = 30_000;
const MIN_RENEWAL_DELAY = 500;
/** `setTimeout` fires at once if it is given a longer delay. */
const MAX_TIMER_DELAY = 2 ** 31 - 1;
const MAX_EXCLUDED = 8;
/** The size of the largest batch, because a publisher's retry repeats the whole batch. */
const MAX_RECENT_IDS = 10_000;
const RECENT_ID_LIFETIME = 600_000;

/** @type {typeof import("./types.js").connect} */
export function connect(options) {
  return new Session(options);
}

/**
 * Keeps a client connected, by these steps:
 *
 *     get a token -> ask the dispatcher (unless direct) -> open and say hello -> welcomed
 *     any step fails -> wait -> start again
 *     close(), a bye with retry "never", or the refusal of a fixed token -> stopped
 *
 * @implements {Client}
 */
class Session {
  #options;
  #address;
  #connectTimeout;
  #silenceTimeout;
  #state;
  /** @type {Set<string>} */
  #excluded = new Set();
  #backoff = FIRST_BACKOFF;
  /** Aborted when the attempt is abandoned, so that its late answers are ignored. */
  #attempt = new AbortController();
  /** @type {ReturnType<typeof setTimeout> | undefined} The next attempt, or the token's renewal. */
  #timer;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #silenceTimer;
  /** @type {new (url: string, protocols: string[], options: object) => Socket} */
  #WebSocket = globalThis.WebSocket;
  /** @type {Socket | undefined} */
  #socket;
  #lastReadAt = 0;
  #token = "";
  #gateway = "";
  /** @type {number | undefined} */
  #welcomedAt;
  #renewing = false;
  #lastWarning = "";
  /** @type {{resolve(gateway: string): void, reject(reason: Error): void} | undefined} */
  #settleReady;

  /** @param {Options} options */
  constructor(options) {
    const { dispatcher, gateway, token, topics = [] } = options;
    const base = dispatcher ?? gateway;
    if (base === undefined || (dispatcher !== undefined && gateway !== undefined)) {
      throw new TypeError("give either `dispatcher` or `gateway`");
    }
    if (!Array.isArray(topics)) throw new TypeError("`topics` must be an array of names");
    if (typeof token !== "function") this.#token = checkedToken(token);
    this.#options = options;
    this.#connectTimeout = checkedTimeout(options.connectTimeout ?? 10_000);
    this.#silenceTimeout = checkedTimeout(options.silenceTimeout ?? 60_000);
    this.#address = route(base, gateway === undefined ? "/v1/assign" : "/v1/ws");
    if (!this.#direct && (this.#address.username || this.#address.password)) {
      throw new TypeError("take user:password@ out of the URL: the token needs the same header");
    }
    this.#state = new ReceiveState(options, topics.map(String), options.cursor ?? undefined);
    /** @type {Promise<string>} */
    this.ready = new Promise((resolve, reject) => (this.#settleReady = { resolve, reject }));
    // The application may ignore `ready`, and Node exits on an unhandled rejection.
    this.ready.catch(() => {});
    this.#await(
      loadWebSocket,
      MAX_TIMER_DELAY,
      (loaded) => {
        this.#WebSocket = loaded;
        this.#connect();
      },
      (why) => this.#stop(why),
    );
  }

  get connected() {
    return this.#welcomedAt !== undefined;
  }

  get cursor() {
    return this.#state.cursor;
  }

  /** @param {string} name */
  subscribe(name) {
    const topic = String(name);
    if (this.#state.topics.has(topic)) return;
    this.#state.topics.add(topic);
    this.#state.subscribing.add(topic);
    this.#send({ type: "subscribe", topic });
  }

  /** @param {string} name */
  unsubscribe(name) {
    const topic = String(name);
    if (this.#state.remove(topic)) this.#send({ type: "unsubscribe", topic });
  }

  close() {
    this.#state.closed = true;
    this.#abandonAttempt();
    this.#settleReady?.reject(new Error("the client was closed"));
  }

  get #direct() {
    return this.#options.gateway !== undefined;
  }

  get #renewable() {
    return typeof this.#options.token === "function";
  }

  #connect() {
    if (this.#token) return this.#findGateway();
    this.#fetchToken(
      () => this.#findGateway(),
      (why) => this.#retry("token", `could not get a token: ${why}`),
    );
  }

  #findGateway() {
    const { origin } = this.#address;
    if (this.#direct) return this.#open(origin, this.#address);
    this.#await(
      async (signal) => {
        const response = await fetch(this.#address, {
          method: "POST",
          headers: { Authorization: `Bearer ${this.#token}`, "Content-Type": "application/json" },
          body: JSON.stringify({ exclude: [...this.#excluded] }),
          signal,
        });
        // A proxy's error page is not JSON. Only its status is used.
        return { response, reply: await response.json().catch(() => undefined) };
      },
      this.#connectTimeout,
      ({ response, reply }) => this.#onAssigned(response, reply),
      (why) => {
        // The dispatcher is unreachable too, so the fault is probably in the client's network.
        this.#excluded.clear();
        this.#retry("network", `cannot reach ${origin}: ${why}`);
      },
    );
  }

  /**
   * @param {Response} response
   * @param {{gateway?: string, ws?: string, detail?: string} | undefined} reply
   */
  #onAssigned({ status, headers }, reply) {
    const refusal = reply?.detail ? `${reply.detail} (HTTP ${status})` : `HTTP ${status}`;
    if (status === 401) {
      this.#replaceToken(refusal);
    } else if (status !== 200) {
      const seconds = /^\d{1,3}$/.exec(headers.get("Retry-After") ?? "")?.[0] ?? 0;
      this.#retry("unavailable", `no gateway: ${refusal}`, Number(seconds) * 1000);
    } else if (reply?.gateway && reply.ws) {
      this.#open(reply.gateway, reply.ws);
    } else {
      this.#retry("unavailable", "the answer is not a dispatcher's");
    }
  }

  /**
   * @param {string} gateway
   * @param {string | URL} address
   */
  #open(gateway, address) {
    this.#gateway = gateway;
    const { signal } = this.#attempt;
    const lost = (/** @type {string} */ why) => signal.aborted || this.#onConnectionLost(why);
    let socket;
    try {
      const url = new URL(address, this.#address).href.replace(/^http/, "ws");
      socket = this.#socket = new this.#WebSocket(url, [], { perMessageDeflate: false });
    } catch (error) {
      // For example, a browser refuses a WebSocket without TLS on an https page.
      return this.#onConnectionLost(describe(error));
    }
    socket.onopen = () =>
      this.#state.openingFrames(this.#token).forEach((frame) => this.#send(frame));
    socket.onmessage = ({ data }) => signal.aborted || this.#onFrame(data);
    socket.onerror = (/** @type {Event & {error?: unknown}} */ { error }) =>
      lost(error ? describe(error) : "the connection failed");
    socket.onclose = () => lost("the connection closed");
    socket.on?.("unexpected-response", (_, { statusCode }) =>
      lost(`HTTP ${statusCode} in place of a WebSocket`),
    );
    this.#lastReadAt = performance.now();
    this.#limitSilence(this.#connectTimeout);
  }

  /** @param {object} frame is dropped before the socket opens: hello will name the topics */
  #send(frame) {
    if (this.#socket?.readyState === this.#socket?.OPEN) this.#socket?.send(JSON.stringify(frame));
  }

  /** @param {number} limit gives the connection up once nothing has arrived for this long */
  #limitSilence(limit) {
    clearTimeout(this.#silenceTimer);
    const left = limit - (performance.now() - this.#lastReadAt);
    const giveUp = () => this.#onConnectionLost(`nothing heard for ${limit} ms`);
    this.#silenceTimer = setTimeout(
      left > 0 ? () => this.#limitSilence(limit) : giveUp,
      Math.max(left, 0),
    );
  }

  /** @param {string} text */
  #onFrame(text) {
    this.#lastReadAt = performance.now();
    /** @type {Frame} */
    let frame;
    try {
      frame = JSON.parse(text);
      this.#state.accept(frame, text);
    } catch {
      return this.#onConnectionLost("unreadable frame");
    }
    if (this.#state.closed) return;
    switch (frame.type) {
      case "welcome":
        return this.#onWelcome(frame.gateway);
      case "messages":
        this.#backoff = FIRST_BACKOFF;
        return;
      case "refused":
        return this.#onRefused(frame);
      case "ping":
        return this.#send({ type: "pong" });
      case "bye":
        return this.#onBye(frame);
      case "gap":
      case "subscribed":
      case "unsubscribed":
        return;
      default:
        // A newer gateway's frame is ignored. The type check fails if a known one is missing above.
        /** @satisfies {never} */ (frame);
    }
  }

  /** @param {string} gateway */
  #onWelcome(gateway) {
    this.#gateway = gateway;
    this.#welcomedAt = performance.now();
    this.#excluded.clear();
    this.#lastWarning = "";
    this.#limitSilence(this.#silenceTimeout);
    this.#scheduleRenewal();
    this.#settleReady?.resolve(gateway);
    this.#state.notify((app) => app.onConnected?.(gateway));
  }

  /**
   * The topic may have been granted since the token was made, so it gets one new token.
   *
   * @param {{topic: string, detail?: string}} frame
   */
  #onRefused({ topic, detail }) {
    const state = this.#state;
    if (!state.topics.has(topic)) return;
    if (!this.#renewable || state.retried.has(topic)) {
      state.giveUp(topic, detail);
    } else if (state.subscribing.has(topic)) {
      state.awaitingToken.add(topic);
      this.#renew();
    } else {
      // The topic must resume from the cursor, and only a hello can ask for that.
      state.retried = new Set(state.topics);
      this.#token = "";
      this.#retry("token", `the topic ${topic} was refused: ${detail}`);
    }
  }

  /** @param {{reason: string, detail?: string, retry: string}} frame */
  #onBye({ reason: code, detail, retry }) {
    const reason = detail ? `${code} (${detail})` : code;
    if (code === "frame-too-large" && !this.connected && this.#state.shortenHello())
      this.#retry("unavailable", `${this.#gateway}: ${reason}`);
    else if (retry === "never") this.#stop(`${this.#gateway} ended the connection: ${reason}`);
    else if (retry === "new-token") this.#replaceToken(reason);
    else if (retry === "elsewhere") this.#onConnectionLost(reason);
    else
      this.#retry(
        this.connected ? "dropped" : "unavailable",
        `${this.#gateway}: ${reason}`,
        RETRY_LATER_DELAY,
      );
  }

  /**
   * The dispatcher probes an excluded gateway, so only a failure to connect excludes one. An open
   * connection also breaks when a laptop sleeps or a phone changes network.
   *
   * @param {string} why
   */
  #onConnectionLost(why) {
    if (this.connected) return this.#retry("dropped", `${this.#gateway}: ${why}`);
    this.#excluded = new Set([...this.#excluded.add(this.#gateway)].slice(-MAX_EXCLUDED));
    this.#retry(this.#direct ? "network" : "gateway", `cannot reach ${this.#gateway}: ${why}`);
  }

  /** @param {string} why */
  #replaceToken(why) {
    const detail = `the token was refused: ${why}`;
    if (!this.#renewable) return this.#stop(detail);
    this.#token = "";
    this.#retry("token", detail);
  }

  /**
   * Renews after half of the token's remaining life. A token with no future expiry is replaced
   * only when the gateway refuses it.
   */
  #scheduleRenewal() {
    const left = timeLeft(this.#token);
    if (!this.#renewable || !(left > 0)) return;
    const delay = Math.min(Math.max(left / 2, MIN_RENEWAL_DELAY), MAX_TIMER_DELAY);
    this.#timer = setTimeout(() => this.#renew(), delay);
  }

  /** Gives the gateway a new token, and then asks again for the topics that wait for one. */
  #renew() {
    if (this.#renewing) return;
    this.#renewing = true;
    clearTimeout(this.#timer);
    const state = this.#state;
    // A topic that is refused during this fetch waits for the next: its grant may be newer.
    const topics = [...state.awaitingToken];
    const resubscribe = () => {
      for (const topic of topics.filter((each) => state.awaitingToken.delete(each))) {
        state.retried.add(topic);
        this.#send({ type: "subscribe", topic });
      }
      this.#renewing = false;
      if (state.awaitingToken.size > 0) this.#renew();
      else this.#scheduleRenewal();
    };
    this.#fetchToken(
      () => {
        this.#send({ type: "refresh", token: this.#token });
        resubscribe();
      },
      (why) => {
        console.warn("Could not renew the Belfry token:", why);
        resubscribe();
      },
    );
  }

  /**
   * @param {() => void} onSuccess
   * @param {(why: string) => void} onFailure
   */
  #fetchToken(onSuccess, onFailure) {
    const { token } = this.#options;
    this.#await(
      async () => checkedToken(typeof token === "function" ? await token() : token),
      TOKEN_TIMEOUT,
      (fetched) => {
        this.#token = fetched;
        onSuccess();
      },
      onFailure,
    );
  }

  /**
   * The first wait is short, because the other gateways can take the client at once. Later ones
   * double. Each is random, so that clients that failed together do not retry together.
   *
   * @param {Outage["cause"]} cause
   * @param {string} detail
   */
  #retry(cause, detail, atLeast = 0) {
    const now = performance.now();
    if (now - (this.#welcomedAt ?? now) > STABLE_AFTER) this.#backoff = FIRST_BACKOFF;
    this.#abandonAttempt();
    const retryIn = Math.round(Math.max(this.#backoff / 2, atLeast) * (1 + Math.random()));
    this.#backoff = Math.min(this.#backoff * 2, MAX_BACKOFF);
    this.#timer = setTimeout(() => this.#connect(), retryIn);
    const retryNow = () => {
      this.#abandonAttempt();
      this.#connect();
    };
    globalThis.addEventListener?.("online", retryNow, { signal: this.#attempt.signal });
    this.#state.notify((app) =>
      app.onOutage ? app.onOutage({ cause, detail, retryIn }) : this.#warn(cause, detail),
    );
  }

  /**
   * `dropped` is not logged: the first retry usually works, and otherwise another cause follows.
   *
   * @param {Outage["cause"]} cause
   * @param {string} detail
   */
  #warn(cause, detail) {
    if (cause === "dropped" || detail === this.#lastWarning) return;
    this.#lastWarning = detail;
    console.warn("The Belfry client is not connected, and will try again:", detail);
  }

  /** @param {string} why */
  #stop(why) {
    const reason = new Error(why);
    this.#abandonAttempt();
    this.#settleReady?.reject(reason);
    this.#state.notify((app) =>
      app.onStopped ? app.onStopped(reason) : console.error("The Belfry client stopped:", why),
    );
    this.close();
  }

  #abandonAttempt() {
    this.#attempt.abort();
    this.#attempt = new AbortController();
    clearTimeout(this.#timer);
    clearTimeout(this.#silenceTimer);
    if (this.#socket?.terminate) this.#socket.terminate();
    else this.#socket?.close();
    this.#socket = undefined;
    this.#welcomedAt = undefined;
    this.#renewing = false;
  }

  /**
   * Continues when `step` ends or times out, unless its attempt was abandoned meanwhile.
   *
   * @template T
   * @param {(signal: AbortSignal) => Promise<T>} step
   * @param {number} timeout
   * @param {(result: T) => void} onSuccess
   * @param {(why: string) => void} onFailure
   */
  #await(step, timeout, onSuccess, onFailure) {
    const { signal } = this.#attempt;
    /** @type {Promise<never>} */
    const deadline = new Promise((_, reject) => {
      this.#timer = setTimeout(() => reject(new Error("timed out")), timeout);
    });
    const timer = this.#timer;
    Promise.race([step(signal), deadline])
      .finally(() => clearTimeout(timer))
      .then(
        (result) => signal.aborted || onSuccess(result),
        (error) => signal.aborted || onFailure(describe(error)),
      );
  }
}

/** The cursor, the topics and the recent ids, which outlive a connection. Calls the handlers. */
class ReceiveState {
  #handlers;
  /** @type {Map<string, number>} When each message with an id was seen, oldest first. */
  #seenAt = new Map();
  #shortHello = false;
  /** @type {Set<string>} Topics that were left out of hello, and have no answer yet. */
  #omitted = new Set();
  #gapPending = false;
  /** @type {Set<string>} Topics that were asked for after hello, and have not started yet. */
  subscribing = new Set();
  /** @type {Set<string>} Refused topics that wait for a new token. */
  awaitingToken = new Set();
  /** @type {Set<string>} Topics that have had their new token. The next refusal is final. */
  retried = new Set();
  closed = false;

  /**
   * @param {Handlers} handlers
   * @param {string[]} topics
   * @param {string | undefined} cursor
   */
  constructor(handlers, topics, cursor) {
    this.#handlers = handlers;
    this.topics = new Set(topics);
    this.cursor = cursor;
  }

  /**
   * The frames that open a connection. Hello also names a topic that was added during the outage,
   * so that topic is replayed from the cursor.
   *
   * @param {string} token
   */
  openingFrames(token) {
    this.#omitted = new Set(this.#shortHello ? this.topics : []);
    this.subscribing = new Set(this.#omitted);
    this.awaitingToken.clear();
    this.#gapPending ||= this.#omitted.size > 0;
    const topics = this.#shortHello ? [] : [...this.topics];
    return [
      { type: "hello", token, cursor: this.cursor, topics },
      ...[...this.#omitted].map((topic) => ({ type: "subscribe", topic })),
    ];
  }

  /**
   * Topics that were added one by one may not fit in one frame. Leaves them out of hello until the
   * next welcome, and returns whether that shortens it.
   */
  shortenHello() {
    if (this.#shortHello || this.topics.size === 0) return false;
    return (this.#shortHello = true);
  }

  /** @param {string} topic */
  remove(topic) {
    this.#clearPending(topic);
    return this.topics.delete(topic);
  }

  /**
   * @param {string} topic
   * @param {string | undefined} why
   */
  giveUp(topic, why) {
    this.remove(topic);
    this.notify((app) =>
      app.onRefused ? app.onRefused(topic) : console.warn("Belfry refused a topic:", topic, why),
    );
    this.#notifyPendingGap();
  }

  /** @param {string} topic */
  #clearPending(topic) {
    for (const set of [this.#omitted, this.subscribing, this.awaitingToken, this.retried]) {
      set.delete(topic);
    }
  }

  /**
   * @param {Frame} frame
   * @param {string} text the same frame as it arrived
   */
  accept(frame, text) {
    const { type, cursor } = frame;
    if (type === "messages") {
      const raws = rawPayloads(text);
      frame.messages.forEach((message, i) => this.#deliver({ ...message, raw: raws[i] ?? "null" }));
    } else if (type === "welcome") {
      this.#shortHello = false;
    } else if (type === "gap") {
      this.#notifyGap();
    } else if (type === "subscribed" && this.topics.has(frame.topic)) {
      this.#clearPending(frame.topic);
      this.notify((app) => app.onSubscribed?.(frame.topic));
    }
    if (cursor) this.#notifyPendingGap();
    // Last, so that a saved cursor never passes a message that the handler has not had.
    if (cursor && !this.closed) this.cursor = cursor;
  }

  /** Waits for all omitted topics, or one could lose a message after the application's reload. */
  #notifyPendingGap() {
    if (!this.#gapPending || this.#omitted.size > 0) return;
    this.#gapPending = false;
    this.#notifyGap();
  }

  #notifyGap() {
    this.notify((app) =>
      app.onGap ? app.onGap() : console.warn("Belfry messages may be missing."),
    );
  }

  /** @param {(handlers: Handlers) => unknown} call */
  async notify(call) {
    try {
      if (!this.closed) await call(this.#handlers);
    } catch (error) {
      console.error("A Belfry handler threw; going on with the next event", error);
    }
  }

  /** @param {Message} message */
  #deliver(message) {
    const wanted = message.topic === undefined || this.topics.has(message.topic);
    if (wanted && this.#isNew(message)) this.notify((app) => app.onMessage?.(message));
  }

  /** @param {Message} message */
  #isNew({ id, topic, everyone, raw }) {
    if (id === undefined) return true;
    const now = performance.now();
    for (const [oldest, at] of this.#seenAt) {
      if (now - at < RECENT_ID_LIFETIME && this.#seenAt.size <= MAX_RECENT_IDS) break;
      this.#seenAt.delete(oldest);
    }
    // The same id with another recipient or another payload is another message.
    const key = JSON.stringify([topic, everyone, id, fingerprint(raw)]);
    if (this.#seenAt.has(key)) return false;
    this.#seenAt.set(key, now);
    return true;
  }
}

/**
 * Node uses the `ws` package if it is installed. Node 20 has no WebSocket, and that of later
 * versions waits for a silent gateway to confirm a close, which keeps the process alive.
 */
async function loadWebSocket() {
  if (!globalThis.WebSocket || globalThis.navigator?.userAgent?.startsWith("Node.js")) {
    try {
      // The name is in a variable, so that a bundler for browsers does not look for the package.
      const name = "ws";
      return (await import(/* webpackIgnore: true */ /* @vite-ignore */ name)).WebSocket;
    } catch {
      if (!globalThis.WebSocket) throw new Error("there is no WebSocket; run `npm install ws`");
    }
  }
  return WebSocket;
}

/**
 * Cuts each message's `data` out of a frame that is known to be valid JSON.
 *
 * @param {string} text `{"messages": [{"data": ...}, ...]}`, so a message's fields are at depth 3
 */
function rawPayloads(text) {
  /** @type {string[]} */
  const payloads = [];
  /** @type {string[]} The name of the field being read at each depth. */
  const names = [];
  let [depth, count, start, previous] = [0, 0, 0, ""];
  for (const { 0: token, index } of text.matchAll(/"[^"\\]*(?:\\.[^"\\]*)*"|[[\]{}:,]/g)) {
    if (token === ":" && depth <= 3) {
      names[depth] = JSON.parse(previous);
      start = index + 1;
    } else if (depth === 3 && names[1] === "messages" && (token === "," || token === "}")) {
      if (names[3] === "data") payloads[count] = text.slice(start, index).trim();
      if (token === "}") count++;
      names[3] = "";
    }
    if (token === "{" || token === "[") depth++;
    if (token === "}" || token === "]") depth--;
    previous = token;
  }
  return payloads;
}

/**
 * A 64-bit hash, so that remembering a message costs the same whatever its size. The platform's
 * digests are asynchronous, and absent on a page without TLS.
 *
 * @param {string} text
 */
function fingerprint(text) {
  let [left, right] = [text.length, 1];
  for (let i = 0; i < text.length; i++) {
    left = Math.imul(left ^ text.charCodeAt(i), 0x85ebca6b);
    left ^= left >>> 15;
    right = Math.imul(right + left, 0xc2b2ae35);
    right ^= right >>> 13;
    [left, right] = [right, left];
  }
  return [left, right];
}

/**
 * The address of `path` under a base URL, which may already end with it.
 *
 * @param {string | URL} base
 * @param {string} path
 */
function route(base, path) {
  let url;
  try {
    url = new URL(base, globalThis.location?.href);
  } catch {
    // That error quotes the URL, which may hold a password.
  }
  if (!url || !/^(http|ws)s?:$/.test(url.protocol)) {
    throw new TypeError("expected a URL such as http://127.0.0.1:7070");
  }
  const prefix = url.pathname.replace(/\/+$/, "");
  url.pathname = prefix.endsWith(path) ? prefix : prefix + path;
  url.protocol = url.protocol.replace("ws", "http");
  url.hash = "";
  return url;
}

/**
 * Trims a file's line end. Checks the rest, because `fetch` would quote a bad token in its error.
 *
 * @param {unknown} token
 */
function checkedToken(token) {
  if (typeof token === "string" && /^[ -~]+$/.test(token.trim())) return token.trim();
  throw new TypeError("the token must be a string of printable ASCII, and not empty");
}

/** @param {number} milliseconds */
function checkedTimeout(milliseconds) {
  if (milliseconds > 0) return Math.min(milliseconds, MAX_TIMER_DELAY);
  throw new TypeError(`a time-out must be a positive number of milliseconds, not ${milliseconds}`);
}

/**
 * How long a JWT has left, or NaN if it does not say. A token in use lies between its `iat` and its
 * `exp`. If this device's clock disagrees, the clock is wrong, and the token is taken to be new.
 *
 * @param {string} token
 */
function timeLeft(token) {
  try {
    const claims = (token.split(".")[1] ?? "").replaceAll("-", "+").replaceAll("_", "/");
    const { exp, iat } = JSON.parse(atob(claims));
    const now = Date.now() / 1000;
    return (exp - (iat && (now < iat || now >= exp) ? iat : now)) * 1000;
  } catch {
    return NaN;
  }
}

/**
 * @param {unknown} error
 * @returns {string}
 */
function describe(error) {
  if (!(error instanceof Error)) return String(error);
  // Node's fetch says only "fetch failed", and keeps the reason in `cause`. A host name with
  // several addresses has one reason for each.
  const reason = error instanceof AggregateError ? error.errors[0] : error.cause;
  return (reason ? describe(reason) : error.message) || error.name;
}
