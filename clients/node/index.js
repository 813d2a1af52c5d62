// Runs drypool for a test, and points cloud clients at it.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";

const program = () => process.env.DRYPOOL_BINARY ?? "drypool";

export class Drypool {
  #child;
  #folder = mkdtempSync(join(tmpdir(), "drypool-"));
  #firstSeq = 0;
  /** @type {number[]} */
  #faults = [];

  /**
   * @param {string} url
   * @param {import("node:child_process").ChildProcess} [child]
   */
  constructor(url, child) {
    this.url = url;
    this.#child = child;
  }

  /**
   * Starts a server with the given flags, or attaches to the one that DRYPOOL_URL names.
   * @param {string[]} flags
   */
  static async start(...flags) {
    const running = process.env.DRYPOOL_URL;
    if (running) {
      if (flags.length > 0) throw new Error(`the running server at ${running} cannot take flags`);
      const server = new Drypool(running);
      server.#firstSeq = (await server.control("GET", "summary")).last_seq;
      return server;
    }
    const words = ["serve", "--ephemeral", "--listen", "127.0.0.1:0", ...flags];
    const child = spawn(program(), words, { stdio: ["ignore", "pipe", "inherit"] });
    await once(child, "spawn");
    for await (const line of createInterface(child.stdout)) {
      return new Drypool(line.slice(line.lastIndexOf(" ") + 1), child);
    }
    throw new Error("drypool did not start; its stderr says why");
  }

  /**
   * This process's environment as a client's should be, for a child process.
   * @returns {Record<string, string>}
   */
  environment() {
    const words = ["env", "--json", "--url", this.url, "--state", this.#folder];
    const all = { ...process.env, ...JSON.parse(execFileSync(program(), words, { encoding: "utf8" })) };
    return Object.fromEntries(Object.entries(all).filter(([, value]) => value !== null));
  }

  /** Settings for a client of AWS's SDK in this process. */
  awsSettings() {
    const { AWS_REGION, AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY } = this.environment();
    const credentials = { accessKeyId: AWS_ACCESS_KEY_ID, secretAccessKey: AWS_SECRET_ACCESS_KEY };
    return { endpoint: this.url, region: AWS_REGION, credentials };
  }

  /**
   * One request to the control API.
   * @param {string} method
   * @param {string} path what follows /_drypool/
   * @param {unknown} [body]
   * @returns {Promise<any>}
   */
  async control(method, path, body) {
    const headers = { Authorization: `Bearer ${process.env.DRYPOOL_TOKEN ?? ""}` };
    const answer = await fetch(`${this.url}/_drypool/${path}`, { method, headers, body: JSON.stringify(body) });
    const text = await answer.text();
    if (!answer.ok) throw new Error(`drypool: ${text}`);
    return JSON.parse(text || "{}");
  }

  /**
   * Injects a fault, as in a scenario's `faults`, until close().
   * @param {Record<string, unknown>} fault
   */
  async addFault(fault) {
    this.#faults.push((await this.control("POST", "faults", fault)).id);
  }

  /**
   * The entries since start().
   * @returns {Promise<Record<string, any>[]>}
   */
  async journal() {
    return (await this.control("GET", `journal?since=${this.#firstSeq}`)).entries;
  }

  /** Stops a server that was started here. From any other, removes the faults that were added. */
  async close() {
    rmSync(this.#folder, { recursive: true, force: true });
    if (this.#child) {
      if (this.#child.kill()) await once(this.#child, "exit");
      return;
    }
    for (const { id } of (await this.control("GET", "faults")).faults) {
      if (this.#faults.includes(id)) await this.control("DELETE", `faults/${id}`);
    }
  }
}
