// The entry point. It mounts the components, which share state through the store.

import { mountBoxView } from "./boxes/view.js";
import { mountEditor } from "./editor/editor.js";
import { startLiveTyping } from "./editor/live-typing.js";
import { startPageTyping } from "./editor/page-typing.js";
import { mountStatus } from "./editor/status.js";
import { mountTextControls } from "./editor/text-controls.js";
import { mountThresholdControls } from "./editor/threshold-controls.js";
import { mountMentionCard } from "./mention/card.js";
import { startInspection } from "./mention/inspection.js";
import { ModelLoader } from "./model/loader.js";
import { mountModelToolbar } from "./model/toolbar.js";
import { mountCodePanel } from "./output/code.js";
import { mountJsonPanel } from "./output/json.js";
import { addFileDropListener } from "./page/files.js";
import { mountTabs } from "./page/tabs.js";
import { createStore } from "./state/state.js";
import { DocumentList } from "./teach/documents.js";
import { mountTeachPanel } from "./teach/teaching.js";
import { mountTypeTree } from "./type-filter/tree.js";

const store = createStore();
const loader = new ModelLoader(store);
const documents = new DocumentList(store);

mountModelToolbar(store, loader);
mountTabs(store);
mountEditor(store);
mountTextControls(store);
mountStatus(store);
mountThresholdControls(store);
mountMentionCard(store);
mountBoxView(store);
mountTypeTree(store);
mountTeachPanel(store, documents);
mountCodePanel(store);
mountJsonPanel(store);
startLiveTyping(store);
startPageTyping(store);
startInspection(store);

addFileDropListener((files) => {
  const modelFile = files.find(({ name }) => /\.sortal$/i.test(name));
  if (modelFile) loader.loadModel(modelFile);
  for (const file of files) if (file !== modelFile) documents.addFile(file);
});

loader.loadModel("base");
