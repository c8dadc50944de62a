accept:
	.venv/bin/python book/_ext/accept.py $(CHAPTER)
