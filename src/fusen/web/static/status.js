// Saying what the trainer is doing.

import { _ } from "./boot.js";
import { byId } from "./dom.js";

function warning({ trainer, model }) {
  if (trainer.restarted) return _("The trainer stopped and was restarted. Your answers are safe.");
  if (trainer.error) return `${_("Training failed:")} ${trainer.error}`;
  if (trainer.encoder === "downloading") return _("The language model is downloading. Until it is here, suggestions rest on simple word features.");
  if (trainer.encoder === "failed") return `${_("The language model is not available, so suggestions rest on simple word features.")} ${trainer.encoder_error}`;
  if (model && !model.encoder && trainer.encoder === "ready") return _("The language model has arrived. Retraining with it.");
  return "";
}

export function showWarning(status) {
  const message = warning(status);
  Object.assign(byId("notice"), { textContent: message, hidden: !message });
}

export function describeModel({ trainer, model }) {
  const state = model ? _("Model {version}, from {documents} documents", model) : _("No model yet");
  return ["training", "consolidating"].includes(trainer.activity) ? `${state} · ${_("retraining")}` : state;
}
