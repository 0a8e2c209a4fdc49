// The elements of the templates whose own properties the page uses, by their ids.

interface ElementsById {
  frame: HTMLTemplateElement;
  join: HTMLDialogElement;
  modes: HTMLSelectElement;
  progress: HTMLProgressElement;
  search: HTMLInputElement;
  still: HTMLImageElement;
  viewpoints: HTMLSelectElement;
  words: HTMLInputElement;
}

type ElementById<Id> = Id extends keyof ElementsById ? ElementsById[Id] : HTMLElement;
