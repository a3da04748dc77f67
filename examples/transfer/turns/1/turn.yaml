formatVersion: 1
description: Builds the app. The form passes the amount's text where cents are due, which is a type error.
