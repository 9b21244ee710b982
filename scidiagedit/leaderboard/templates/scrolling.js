// A table that is wider than its frame says so, and fades out on the right until it is scrolled to its end.
for (const frame of document.querySelectorAll(".scroll")) {
  const update = () => {
    const hidden = frame.scrollWidth - frame.clientWidth;
    frame.previousElementSibling.hidden = hidden <= 1;
    frame.classList.toggle("more", hidden - frame.scrollLeft > 1);
  };
  frame.addEventListener("scroll", update);
  const sizes = new ResizeObserver(update);
  for (const element of [frame, frame.firstElementChild]) sizes.observe(element);
}
