// The review queue, one question at a time and one key for each answer.
import { hasCode } from "../api/hub.js";
import { titleOf } from "../api/model.js";
import { href, recordHref } from "../app/address.js";
import { actor, hasRole } from "../app/session.js";
import { fill, h, onKeys } from "../ui/dom.js";
import { ago, counted } from "../ui/format.js";
import { button, card, muted, notice, pageHead } from "../ui/parts.js";
import { emptyState, errorState, messageOf, skeleton, whileBusy } from "../ui/states.js";
import { comparisonSummary, comparisonTable } from "./comparison.js";
import { sourcesTable } from "../record/sources.js";

/** @type {Record<string, string>} */
const QUESTIONS = {
  REVIEW_KIND_POSSIBLE_MATCH: "Are these the same?",
  REVIEW_KIND_NOW_MATCHING: "These two now match. Are they the same?",
  REVIEW_KIND_DISAGREEMENT: "This record's entities disagree. Do they belong together?",
  REVIEW_KIND_CROWDED: "Very many entities joined this record. Do they belong together?",
};

const DONE = { MERGE: "Merged", KEEP_APART: "Kept apart", DISMISS: "Dismissed the review of" };

/** @typedef {keyof typeof DONE} Action */

/** @param {string} domain */
const memoryOf = (domain) => `ingot.undo.${domain}`;

/** @param {string} domain */
export const forgetLastDecision = (domain) => sessionStorage.removeItem(memoryOf(domain));

class ReviewDesk {
  /** @type {Int64[]} The reviews to come, as far as they have been listed. */
  #upcoming = [];
  /** @type {string | undefined} For the next of them. Unset after the last. */
  #pageToken = "";
  /** @type {Set<Int64>} Those that were skipped or decided since the page was opened. */
  #passed = new Set();
  /** @type {Review | undefined} */
  #shown;
  #view;
  #mayDecide;
  #count = h("span");
  #undoer = h("div", { class: "row", role: "status" });
  #report = h("div", { class: "part" });
  #question = h("div", { class: "part" }, skeleton());

  /** @param {View} view */
  constructor(view) {
    this.#view = view;
    this.#mayDecide = hasRole("STEWARD", view.domain);
    this.node = h(
      "div",
      { class: "part" },
      pageHead("Review", this.#count, this.#undoer),
      this.#report,
      this.#question,
    );
    const decisions = {
      m: () => this.#resolve("MERGE"),
      k: () => this.#resolve("KEEP_APART"),
      d: () => this.#resolve("DISMISS"),
      u: () => this.#undo(),
    };
    onKeys({ s: () => this.#skip(), ...(this.#mayDecide && decisions) }, view.signal);
    this.#showTallies();
    const linked = view.params.get("n");
    this.#step(() => this.#advance(linked));
  }

  /**
   * Keys do nothing until the step is over, so that nobody decides on a pair unseen.
   * @param {() => Promise<void>} work
   */
  #step(work) {
    return whileBusy(this.node, this.#report, work);
  }

  /** @returns {{number: Int64, text: string} | null} It outlasts a reload. */
  get #lastDecision() {
    return JSON.parse(sessionStorage.getItem(memoryOf(this.#view.domain)) ?? "null");
  }

  #showTallies() {
    const last = this.#mayDecide && this.#lastDecision;
    fill(this.#count, `${counted(this.#view.summary.reviews, "question")} waiting`);
    fill(
      this.#undoer,
      last && [muted(last.text), button("Undo", () => this.#undo(), { icon: "undo", key: "U" })],
    );
  }

  async #nextNumber() {
    while (this.#upcoming.length === 0 && this.#pageToken !== undefined) {
      const request = { page_token: this.#pageToken, page_size: 50 };
      const { reviews = [], next_page_token } = await this.#view.read(
        "QueueService/ListReviews",
        request,
      );
      this.#upcoming = reviews.map(({ number }) => number);
      this.#pageToken = next_page_token;
    }
    return this.#upcoming.shift();
  }

  /** @param {Int64 | null} [wanted] By default, the next that is still open. */
  async #advance(wanted) {
    if (this.#shown && !wanted) this.#passed.add(this.#shown.number);
    this.#shown = undefined;
    const recounted = this.#view.recount();
    /** @type {Content} */
    let content;
    try {
      if (wanted) content = await this.#load(wanted, true);
      while (!content) {
        const number = await this.#nextNumber();
        if (!number) break;
        if (!this.#passed.has(number)) content = await this.#load(number, false);
      }
    } catch (error) {
      content = errorState(error, this.#view.reload);
    }
    await recounted;
    if (this.#view.signal.aborted) return;
    fill(this.#question, content || this.#endOfQueue());
    this.#showTallies();
    const shown = /** @type {Review | undefined} */ (this.#shown);
    history.replaceState(null, "", href([this.#view.domain, "review"], { n: shown?.number }));
  }

  #endOfQueue() {
    if (!this.#view.summary.reviews) {
      return emptyState(
        "check",
        "Nothing to review",
        "Records that may be the same wait here for a decision.",
      );
    }
    const again = button("Start again", this.#view.reload, { kind: "primary" });
    return emptyState(
      "next",
      "That was the last one",
      "Those that were skipped or filed since are still open.",
      again,
    );
  }

  /**
   * @param {Int64} number
   * @param {boolean} wanted Whether to say so if someone else has resolved it.
   * @returns {Promise<Content>} Nothing if it is no longer open.
   */
  async #load(number, wanted) {
    const view = this.#view;
    const found = await view.read("QueueService/GetReview", { number }).catch((error) => {
      if (!hasCode(error, "NOT_FOUND")) throw error;
      if (wanted) fill(this.#report, notice("warn", messageOf(error)));
    });
    if (!found) return null;
    const { review, comparison = {} } = found;
    const body = review.other
      ? await this.#pair(review, review.other, comparison)
      : sourcesTable(view, await view.read("StewardService/Explain", { ref: review.record.id }));
    this.#shown = review;
    const about = [
      `Review ${number}, filed `,
      ago(review.create_time),
      ` · ${review.detail ?? ""}`,
    ];
    return [card(QUESTIONS[review.kind] ?? "Review", about, body), this.#answers(review)];
  }

  /**
   * @param {Review} review
   * @param {HubRecord} other
   * @param {Candidate} comparison
   */
  async #pair(review, other, comparison) {
    const trial = this.#mayDecide
      ? await this.#send(review, "MERGE", true).catch((/** @type {Error} */ error) => error)
      : undefined;
    const failed = trial instanceof Error;
    return [
      failed && notice("warn", messageOf(trial)),
      comparisonTable(
        this.#view.model,
        [review.record, other],
        comparison,
        failed ? undefined : trial?.record,
      ),
      comparisonSummary(comparison),
    ];
  }

  /** @param {Review} review */
  #answers({ record, other }) {
    const decisions = other
      ? [
          button("Merge", () => this.#resolve("MERGE"), {
            icon: "merge",
            kind: "primary",
            key: "M",
          }),
          button("Keep apart", () => this.#resolve("KEEP_APART"), { icon: "apart", key: "K" }),
        ]
      : h(
          "a",
          { class: "button primary", href: recordHref(this.#view.domain, record.id) },
          "Open the record to unlink",
        );
    return h(
      "div",
      { class: "answers" },
      this.#mayDecide && decisions,
      button("Skip", () => this.#skip(), { icon: "next", key: "S" }),
      this.#mayDecide &&
        button("Dismiss", () => this.#resolve("DISMISS"), { kind: "quiet", key: "D" }),
    );
  }

  /**
   * @param {Review} review
   * @param {Action} action
   * @param {boolean} dry_run
   */
  #send({ number, record, other }, action, dry_run) {
    const decision = {
      actor: actor(),
      dry_run,
      expected_version: record.version,
      expected_other_version: other?.version,
    };
    return this.#view.write("QueueService/ResolveReview", {
      number,
      action: `REVIEW_ACTION_${action}`,
      decision,
    });
  }

  #skip() {
    if (this.#shown) this.#step(() => this.#advance());
  }

  /** @param {Action} action */
  #resolve(action) {
    const review = this.#shown;
    if (!review || (!review.other && action !== "DISMISS")) return;
    this.#step(async () => {
      try {
        await this.#send(review, action, false);
      } catch (error) {
        if (!hasCode(error, "ABORTED") && !hasCode(error, "NOT_FOUND")) throw error;
        fill(
          this.#report,
          notice(
            "warn",
            "Someone else changed a record meanwhile, so nothing was decided. Look again.",
          ),
        );
        return this.#advance(review.number);
      }
      const titles = [review.record, review.other ?? []]
        .flat()
        .map((record) => titleOf(record, this.#view.model));
      const text = `${DONE[action]} ${titles.join(" and ")}`;
      sessionStorage.setItem(
        memoryOf(this.#view.domain),
        JSON.stringify({ number: review.number, text }),
      );
      await this.#advance();
    });
  }

  #undo() {
    const last = this.#lastDecision;
    if (!last) return;
    this.#step(async () => {
      await this.#view.write("QueueService/UndoReview", {
        number: last.number,
        decision: { actor: actor() },
      });
      forgetLastDecision(this.#view.domain);
      if (this.#shown) this.#upcoming.unshift(this.#shown.number);
      fill(this.#report, notice("good", "Undone. The review is open again."));
      await this.#advance(last.number);
    });
  }
}

/** @param {View} view */
export const reviewPage = (view) => new ReviewDesk(view).node;
