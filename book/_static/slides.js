// Sphinx nests each "##" section in the title's; reveal.js wants one flat row of slides.
const deck = document.querySelector(".slides");
deck.append(...deck.querySelectorAll("section section"));
Reveal.initialize({
  width: 1280,
  height: 720,
  center: false,
  controls: false,
  hash: true,
  slideNumber: "c/t",
  transition: "none",
  scrollActivationWidth: null,
  plugins: [RevealNotes],
});
