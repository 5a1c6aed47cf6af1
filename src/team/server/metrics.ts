// A replica's Prometheus metrics. No label takes a value that a client chooses, so the number of series is
// fixed.
import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";

export class Metrics {
  readonly registry = new Registry();
  private readonly registers = [this.registry];

  readonly moves = new Counter({
    name: "tether_moves_total",
    help: "Moves, by whether they were played, repeated, rejected or failed.",
    labelNames: ["move", "outcome"],
    registers: this.registers,
  });
  readonly moveSeconds = new Histogram({
    name: "tether_move_duration_seconds",
    help: "From a move's arrival to its answer.",
    buckets: [0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10],
    registers: this.registers,
  });
  readonly verdicts = new Counter({
    name: "tether_verdicts_total",
    help: "Answers to submitted plans.",
    labelNames: ["verdict"],
    registers: this.registers,
  });
  readonly lapses = this.counter("tether_lapses_total", "Intents that were ended as their lease lapsed.");
  readonly unauthorized = this.counter("tether_unauthorized_total", "Requests with no valid token.");
  readonly links = this.gauge("tether_links", "Open links from local masters.");
  readonly repositories = this.gauge("tether_repositories", "Repositories that this replica has in memory.");
  readonly databaseUp = this.gauge("tether_database_up", "1 if the database answered the last poll.");

  constructor() {
    collectDefaultMetrics({ register: this.registry });
  }

  private counter(name: string, help: string): Counter {
    return new Counter({ name, help, registers: this.registers });
  }

  private gauge(name: string, help: string): Gauge {
    return new Gauge({ name, help, registers: this.registers });
  }
}
